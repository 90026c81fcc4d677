// The Export dialog: each figure as an image, the data, the results and the script.
import { button, download, element, openDialog, setText } from "./dom.mjs";

export const figuresOf = (lab) => [...lab.panels.all].filter(([, panel]) => panel.kind === "figure" && panel.content.library);

export function takeHome(lab) {
  const stem = lab.spec.path.slice(1).replace("/", "_");
  const note = element("p", { class: "muted", role: "status" });
  const row = (label, ...buttons) => element("div", { class: "file" }, element("span", {}, label), ...buttons);

  async function save(form) {
    setText(note, "Preparing the file…");
    try {
      const address = `${lab.spec.export}.${form}${lab.query()}`;
      let response;
      while ((response = await fetch(address)).status === 202 && note.isConnected) await new Promise((resolve) => setTimeout(resolve, 500));
      if (response.status !== 200) return setText(note, (await response.json()).error ?? "");
      const file = URL.createObjectURL(await response.blob());
      download(file, `${stem}.${form}`);
      setTimeout(() => URL.revokeObjectURL(file), 60_000);
      setText(note, "");
    } catch {
      setText(note, "The server did not answer. Try again.");
    }
  }

  const files = [["py", "A Python script that prints these readouts", "Python"], ["csv", "The data", "CSV"], ["json", "Settings and readouts", "JSON"]];
  const images = figuresOf(lab).map(([name, { title, content }]) => {
    const save = (format) => async () => download(await content.image(format), `${stem}_${name}.${format}`);
    return row(title.textContent || name, ...["png", "svg"].map((format) => button(format.toUpperCase(), save(format), { "data-image": `${name}.${format}` })));
  });
  openDialog("Take it home", ...files.map(([form, label, text]) => row(label, button(text, () => save(form), { "data-export": form }))), ...images, note);
}
