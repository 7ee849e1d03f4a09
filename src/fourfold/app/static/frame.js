/* Keeps what was typed: in the address, in the other language and across the navigation. */
/* exported remember */

const current = document.querySelector(".screens [aria-current]");

/** Makes a query, such as `new URLSearchParams(new FormData(form))`, this page's address. */
function remember(query) {
  const address = new URL(location);
  address.search = query;
  history.replaceState(null, "", address);
  document.querySelectorAll("a[hreflang]").forEach((link) => (link.search = query));
  if (current?.pathname === location.pathname) sessionStorage.setItem(current.dataset.screen, query);
  if (address.searchParams.has("terms")) sessionStorage.setItem("terms", address.searchParams.get("terms"));
  linkScreens();
}

/** Each screen opens as it was left, but in the vocabulary that was last chosen on any. */
function linkScreens() {
  const terms = sessionStorage.getItem("terms");
  for (const link of document.querySelectorAll("[data-screen]")) {
    const query = new URLSearchParams(sessionStorage.getItem(link.dataset.screen) ?? "");
    if (terms && link.dataset.screen !== "learn") query.set("terms", terms);
    link.search = query;
  }
}

remember(location.search);
addEventListener("pageshow", ({ persisted }) => persisted && remember(location.search));
