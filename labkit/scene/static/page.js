// Brings a page's views and questions to life.

import { PageQuestions } from "./page_questions.js";
import { PageView } from "./page_view.js";
import { Recorded } from "./recorded.js";

/** @type {{views: StoredView[], cards: StoredCard[], notebook: string, folder: string}} */
const page = JSON.parse(document.getElementById("labkit-page")?.textContent ?? "");

const views = page.views.map((stored, number) => {
  const element = /** @type {HTMLElement} */ (document.querySelector(`[data-view="${number}"]`));
  const recorded = new Recorded(stored, number, page.folder);
  // The second chunk has what the lesson asks for, so it is fetched before it is needed.
  const sight = new IntersectionObserver((entries) => {
    if (stored.index.length > 1 && entries.some((each) => each.isIntersecting)) recorded.chunk(1);
  });
  sight.observe(element);
  return new PageView(element, recorded, page.notebook);
});

const questions = new PageQuestions(async (view, goal) => {
  await views[view].settled;
  return page.views[view].verdicts[views[view].now?.goals[goal] ?? 0];
});
for (const [number, stored] of page.cards.entries()) {
  questions.add(/** @type {Element} */ (document.querySelector(`[data-card="${number}"]`)), stored);
}

// The browser would go back to its place before the views have their heights, and so land far from it.
const placeStoredAs = `labkit-place ${location.pathname}`;
try {
  const place = sessionStorage.getItem(placeStoredAs);
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () => sessionStorage.setItem(placeStoredAs, String(scrollY)));
  if (place) Promise.all(views.map((view) => view.settled)).then(() => scrollTo(0, Number(place)));
} catch {} // a private window may refuse
