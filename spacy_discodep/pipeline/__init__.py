"""The three spaCy components, and the steps from word vectors to EDUs and trees."""
