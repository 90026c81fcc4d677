// The Share dialog: the link, its QR code, and the HTML that embeds the lab with chosen controls.
import { appPath, button, element, openDialog, setText } from "./dom.mjs";

export function copyable(label, box) {
  const copy = button("Copy", async () => {
    box.select();
    // The clipboard API exists only on https, which a classroom server may lack.
    if (navigator.clipboard) await navigator.clipboard.writeText(box.value).catch(() => document.execCommand("copy"));
    else document.execCommand("copy");
    setText(copy, "Copied");
  });
  for (const [name, value] of Object.entries({ class: "form-control", readonly: "", "aria-label": label })) box.setAttribute(name, value);
  return element("div", { class: "copyable" }, box, copy);
}

async function qrCode(link, host) {
  const response = await fetch(appPath("/qr.svg"), { method: "POST", body: link }).catch(() => null);
  if (!response?.ok) return host.append((await response?.json().catch(() => null))?.error ?? "The QR code could not be made.");
  host.append(element("img", { src: `data:image/svg+xml,${encodeURIComponent(await response.text())}`, alt: "QR code of the link" }));
}

export function share(lab) {
  const link = lab.link();
  const code = element("div", { class: "qr" });
  qrCode(link, code);
  const snippet = element("textarea", { rows: 3 });
  const offered = lab.controls.all.filter(({ name }) => lab.reply?.controls.applicable.includes(name));
  const choices = offered.map(({ name, host }) => {
    const box = element("input", { type: "checkbox", class: "form-check-input", value: name });
    box.checked = !host.closest("details");
    return element("label", {}, box, lab.settings[name].label);
  });
  const list = element("div", { class: "choices", role: "group", "aria-label": "Controls to show" }, ...choices);
  function writeSnippet() {
    const show = [...list.querySelectorAll(":checked")].map((box) => box.value).join();
    const source = lab.link({ embed: 1, show }).replaceAll("&", "&amp;");
    snippet.value = `<iframe src="${source}" width="100%" height="620" title="${lab.spec.title}" allowfullscreen></iframe>`;
  }
  list.addEventListener("change", writeSnippet);
  writeSnippet();
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  openDialog(
    "Share this picture",
    copyable("Link", element("input", { value: link })),
    code,
    local ? element("p", { class: "muted" }, "This address works on this computer only. For a class, open Glassbox by its network name.") : "",
    element("details", {}, element("summary", {}, "Embed it in a course page or a slide"), list, copyable("HTML to embed", snippet)),
  );
}
