"""Running a corpus: shards, the journal, processes and Ray."""
