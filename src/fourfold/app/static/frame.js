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
  linkScreens();
}

function linkScreens() {
  for (const link of document.querySelectorAll("[data-screen]")) {
    link.search = sessionStorage.getItem(link.dataset.screen) ?? "";
  }
}

remember(location.search);
addEventListener("pageshow", ({ persisted }) => persisted && remember(location.search));
