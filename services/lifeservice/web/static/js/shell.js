/** What surrounds every page: the bar at the top, the connection's state, and signing in. */

import { connection, probe } from "./service/connection.js";
import { saveToken } from "./service/token.js";
import { field } from "./ui/controls.js";
import { valuesOf } from "./ui/dialogs.js";
import { h } from "./ui/dom.js";
import { themeButton } from "./ui/theme.js";

const STATUS = {
  connecting: "Connecting",
  live: "Live",
  lost: "Offline",
  "signed-out": "Signed out",
};

/** Builds the shell, and returns the element that pages go in. */
export function buildShell() {
  const main = h("main", { tabindex: -1 });
  const status = h("span", "connection");
  const banner = h(
    "p",
    { class: "banner", role: "alert" },
    "The connection is lost. Commands wait until it is back.",
  );
  const signIn = signInForm();
  const logo = h("img", { src: "static/icon.svg", alt: "" });
  const links = [h("a", { href: "#/" }, "Home"), h("a", { href: "#/feed" }, "Feed")];
  const bar = h(
    "header",
    "top-bar",
    h("a", { class: "brand", href: "#/" }, logo, "lifectl"),
    h("nav", {}, ...links),
    status,
    themeButton(),
  );

  function update() {
    status.textContent = STATUS[connection.status];
    document.body.dataset.connection = connection.status;
    banner.hidden = connection.status !== "lost";
    main.hidden = connection.status === "signed-out";
    signIn.hidden = !main.hidden;
    const here = location.hash.split("?")[0] || "#/";
    for (const link of links) link.ariaCurrent = link.hash === here ? "page" : null;
  }
  connection.changes.listen(update);
  addEventListener("hashchange", update);
  update();
  document.body.append(bar, banner, signIn, main);
  return main;
}

function signInForm() {
  const problem = h("p", { class: "problem", role: "alert" });
  const form = h(
    "form",
    "panel notice",
    h("h1", {}, "Sign in"),
    h(
      "p",
      "muted",
      "Open the link that ",
      h("code", {}, "lifectl serve"),
      " printed, or paste its token.",
    ),
    field("Token", "token", { type: "password", required: true }),
    problem,
    h("button", "button primary", "Sign in"),
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    saveToken(valuesOf(form).token ?? "");
    await probe();
    problem.textContent = connection.status === "signed-out" ? "That is not the token." : "";
    form.reset();
  });
  return form;
}
