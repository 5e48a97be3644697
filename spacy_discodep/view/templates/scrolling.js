// The reader's place, which stays on the screen as rows come, go and wrap.

const header = document.querySelector("header");

// An EDU and its `top`, in pixels below the header, or null at the top of the page.
let place = null;
// How far the page was scrolled when the place was last set.
let scrollAtPlace = 0;

// A row of which fewer pixels show below the header counts as scrolled away.
const SLIVER = 10;

/** Give how many pixels below the header an EDU's row starts. */
function topOf(edu) {
  return rows[edu].getBoundingClientRect().top - header.offsetHeight;
}

/** Give the place of the first row in view. */
function placeInView() {
  if (scrollY === 0) return null;
  const edu = visibleEdus().find((edu) => topOf(edu) + rows[edu].offsetHeight > SLIVER);
  return edu === undefined ? null : { edu, top: topOf(edu) };
}

/** Move the place if the reader has scrolled. Otherwise it stays, even at a pruned EDU. */
function notePlace() {
  if (scrollY !== scrollAtPlace) place = placeInView();
  scrollAtPlace = scrollY;
}

/** Make an EDU the place, where it is on the screen now. */
function setPlace(edu) {
  place = { edu, top: topOf(edu) };
  scrollAtPlace = scrollY;
}

/**
 * Scroll to the place, or to the next row that shows if its own is hidden.
 *
 * isPinned: add room below the text if that takes it, as for a row under the pointer.
 */
function scrollToPlace(isPinned) {
  const visible = visibleEdus();
  let y = 0;
  if (place && visible.length > 0) {
    const edu = visible.find((edu) => edu >= place.edu) ?? visible.at(-1);
    // A row that has become shorter, or that stands in for another, must still be in view.
    const highest = edu === place.edu ? SLIVER + 1 - rows[edu].offsetHeight : 0;
    y = Math.max(0, scrollY + topOf(edu) - Math.max(place.top, highest));
  }
  document.body.style.minHeight = isPinned ? `${y + innerHeight}px` : "";
  scrollTo(0, y);
  scrollAtPlace = scrollY;
}

/** Tell the style sheet how tall a bar is, so that it keeps what has the focus clear of it. */
function publishHeight(bar, property) {
  document.documentElement.style.setProperty(property, `${bar.offsetHeight}px`);
}

new ResizeObserver(() => publishHeight(header, "--header-height")).observe(header);
