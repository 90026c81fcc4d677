// A table that the server has, with its ways into the labs; and the list of this browser's own tables.
import { appPath, button, element, navigate, openDialog, setText } from "../dom.mjs";
import { copyable } from "../share.mjs";
import { card, columnTable, counted, firstRows, targetCard, totals } from "./report.mjs";
import { listIsKept, ownTables, remove } from "./server.mjs";

export const tableAddress = (key) => appPath(`/data?${new URLSearchParams({ table: key })}`);

function link(href, attributes, ...content) {
  const made = element("a", { href, ...attributes }, ...content);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  });
  return made;
}

function deleteButton(table, deleted) {
  function confirm() {
    const refusal = element("p", { class: "refusal", role: "alert" });
    async function proceed() {
      const { error } = await remove(table);
      if (error) return setText(refusal, error);
      dialog.close();
      deleted(table);
    }
    const warning = element("p", {}, "The server removes the table and its stored results, and every link to it stops working, for everyone. This cannot be undone.");
    const dialog = openDialog(`Delete ${table.title}?`, warning, refusal, button("Delete it", proceed, { id: "confirm-delete" }));
  }
  return button("Delete", confirm, { "aria-label": `Delete ${table.title}` });
}

export function savedTable(report, deleted) {
  const own = ownTables().find(({ key }) => key === report.key);
  const note = (text) => (text ? element("p", { class: "muted" }, text) : "");
  const about = card(
    report.title,
    note(report.credit),
    note(report.ordered && `In time order${report.time ? ` by ${report.time}` : ""}: labs hold out the latest rows.`),
    copyable("Link to this table", element("input", { value: location.origin + tableAddress(report.key) })),
    note(own && "Anyone with the link can open it. Only this browser can delete it."),
    note(own && !listIsKept() && "This browser keeps no site data, so once you close the page you can no longer delete the table."),
    own ? deleteButton(own, deleted) : "",
  );
  const labCard = ({ address, title, question, uses }) =>
    link(appPath(address), { class: "lab-card box" }, element("h4", {}, title), element("p", {}, question), element("small", { class: "tag" }, uses));
  const labs = [...new Set(report.labs.map(({ part }) => part))].flatMap((part) => [
    element("h3", {}, part),
    ...report.labs.filter((lab) => lab.part === part).map(labCard),
  ]);
  const target = report.columns.find(({ name }) => name === report.target);
  const name = (column) => element("span", {}, column.name, " ", column === target ? element("small", { class: "tag target" }, "target") : "");
  const results = [
    element("section", {}, element("h2", {}, "Open it in a lab"), element("div", { class: "cards ways" }, ...labs)),
    card("Columns", columnTable(report.columns, name, ({ type }) => type)),
    firstRows(report),
  ];
  const side = element("div", { class: "results" }, about, totals(report, report.features.length), targetCard(target, report.task));
  return element("div", { class: "workbench" }, side, element("div", { class: "results" }, ...results));
}

export function ownList(deleted) {
  const rows = ownTables().map((table) => {
    const facts = `${counted(table.rows, "row")}, saved ${new Date(table.saved).toLocaleDateString(undefined, { dateStyle: "medium" })}`;
    return element("li", {}, link(tableAddress(table.key), {}, table.title), element("span", { class: "muted" }, facts), deleteButton(table, deleted));
  });
  return rows.length ? [element("h2", {}, "Your tables"), element("ul", { class: "own-tables box" }, ...rows)] : [];
}
