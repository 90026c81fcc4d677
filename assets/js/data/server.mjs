// Requests about tables, and this browser's own list of them. The server lists none.
import { appPath } from "../dom.mjs";
import { keep, recall } from "../storage.mjs";

// The answer, or {error}. `status` is 0 without one.
async function ask(path, request) {
  const response = await fetch(appPath(path), request).catch(() => null);
  if (!response) return { status: 0, error: "The server could not be reached, or the file has changed since you chose it. Try again." };
  const { status, ok } = response;
  const unexplained = status === 413 ? "This file is larger than the server's proxy allows." : `The server could not do that (error ${status}). Try again.`;
  return { status, ...(await response.json().catch(() => (status === 204 && ok ? {} : { error: unexplained }))) };
}

function send(path, file, options, signal) {
  const body = new FormData();
  body.append("options", JSON.stringify(options));
  body.append("file", file);
  return ask(path, { method: "POST", body, signal });
}

const address = (key) => `/tables/${encodeURIComponent(key)}`;
let unkept = null; // the list, while the browser refuses to store it

export const ownTables = () => unkept ?? recall("tables", []);
export const listIsKept = () => !unkept;
const setOwnTables = (tables) => (unkept = keep("tables", tables) ? null : tables);

export const preview = (file, options, signal) => send("/tables/preview", file, options, signal);
export const describe = (key) => ask(address(key));

export async function save(file, options) {
  const answer = await send("/tables", file, options);
  const { key, secret, title, rows } = answer;
  if (key) setOwnTables([{ key, secret, title, rows, saved: Date.now() }, ...ownTables()]);
  return answer;
}

export async function remove({ key, secret }) {
  const answer = await ask(address(key), { method: "DELETE", headers: { "X-Table-Secret": secret } });
  if (answer.error && answer.status !== 404) return answer;
  setOwnTables(ownTables().filter((table) => table.key !== key));
  return {};
}
