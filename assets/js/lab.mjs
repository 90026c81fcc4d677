// One open lab: holds its settings, and connects the controls, the live loop, the panels and the address.
import { Activities } from "./activities.mjs";
import { ControlPanel } from "./control-panel.mjs";
import { appPath, beforePaint, clamp, setAttribute, writeNow } from "./dom.mjs";
import { LessonBar } from "./lessons.mjs";
import { Loop } from "./loop.mjs";
import { Panels } from "./panels.mjs";
import { Pin } from "./pin.mjs";
import { hasWebgl } from "./plotly.mjs";
import { Status } from "./status.mjs";
import { forgetTheme } from "./theme.mjs";

const REST_MS = 180; // a control that has been still for this long has been released, unless a button is down
const POLL_MS = 120;

export class Lab {
  given = {}; // the settings that the address names
  page = {}; // the rest of the address: embedding and lessons
  shown = null; // the reply on screen, which may be a frame of the film
  reply = null; // the latest from the loop
  pointerDown = false;
  fitted = false; // the server holds finished results for the current settings
  #moving = false;
  #exact = false; // the latest reply answers the current settings
  #framed = false; // the picture is a frame of the film, and the exact step is still to be fetched
  #shownTab;
  #polls = 0;
  #polling = false;
  #cancelled = false;
  #watching = false;
  #corrections = [];
  #revision = 0;
  #expected = null; // the change that one more press of the same arrow key would make
  #restTimer;
  #pollTimer;
  #listening = new AbortController();

  constructor(root) {
    this.root = root;
    this.spec = JSON.parse(root.dataset.spec);
    // By the time that this page arrives, a quick clicker may have taken the address on to another lab.
    this.path = location.pathname.replace(/\/+$/, "") === appPath(this.spec.path) ? location.pathname : appPath(this.spec.path);
    this.settings = Object.fromEntries(this.spec.settings.map((setting) => [setting.name, setting]));
    this.visitor = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.places = Object.fromEntries([...root.querySelectorAll("[data-place]")].map((place) => [place.dataset.place, place]));
    this.status = new Status(root, this.spec);
    this.panels = new Panels(this, () => root.dataset.frame++);
    this.loop = new Loop(this.spec.live, {
      describe: () => this.describe(),
      onReply: (reply, current) => this.#receive(reply, current),
      onFailure: (hopeless, status) => this.#fail(hopeless, status),
    });
    this.controls = new ControlPanel(this);
    this.players = this.controls.players;
    this.banners = root.querySelector(".banners");
    this.pin = new Pin(this);
    this.activities = new Activities(this);
    this.lessonBar = new LessonBar(this);
    this.#listen();
    this.followAddress();
  }

  // Changing settings

  followAddress() {
    if (location.pathname !== this.path) return;
    const named = [...new URLSearchParams(location.search)];
    const forPage = ([name]) => this.spec.pageParameters.includes(name);
    this.page = Object.fromEntries(named.filter(forPage));
    this.opening = Object.fromEntries(named.filter((entry) => !forPage(entry)));
    this.embedded = ["1", "true"].includes(this.page.embed);
    document.documentElement.classList.toggle("embedded", this.embedded);
    if (this.embedded) this.controls.unfold();
    this.open(this.opening);
    this.lessonBar.follow();
  }

  // To the defaults; in a lesson or an embedded lab, to what its author chose.
  reset() {
    this.activities.close();
    if (this.lessonBar.lesson) this.lessonBar.move(0);
    else this.open(this.embedded ? this.opening : this.given.tab ? { tab: this.given.tab } : {});
  }

  toggleJob() {
    if (!this.reply?.job || this.#cancelled) return this.change({});
    this.#cancelled = true;
    this.#ask();
  }

  // Go to these settings, with the defaults for all others.
  open(settings) {
    for (const player of this.players) player.stop();
    this.given = {};
    this.change(settings);
  }

  // `moving` says that more changes are coming, so that jobs wait for the release.
  change(changes, { moving = false, expected } = {}) {
    for (const { name, resetsWith } of this.spec.settings) {
      if (resetsWith.some((other) => other in changes && changes[other] !== this.reply?.values[other])) delete this.given[name];
    }
    Object.assign(this.given, changes);
    const names = Object.keys(changes);
    if (!names.length || names.some((name) => !this.settings[name]?.player)) this.fitted = false;
    if ("tab" in changes) for (const player of this.players) player.stop();
    this.#expected = expected === undefined || expected === changes[names[0]] ? null : { [names[0]]: expected };
    this.#corrections = [];
    this.#cancelled = false;
    this.#moving = moving;
    if (moving) this.settleSoon();
    this.#ask();
  }

  // The nearest value that a setting can take, for one written by a gesture
  fit(name, value) {
    const { min, max, whole, choices } = this.settings[name];
    if (choices) return choices[clamp(Math.round(value), 0, choices.length - 1)];
    return clamp(whole ? Math.round(value) : Number(value.toPrecision(4)), min, max);
  }

  describe() {
    const solid = (this.given.view ?? this.spec.tabs[this.given.tab ?? this.settings.tab.choices[0]]?.opensIn ?? "3d") !== "2d";
    return {
      ...{ settings: this.given, visitor: this.visitor, settled: !this.#moving, cancelled: this.#cancelled, polling: this.#polling },
      ...{ webgl: !solid || hasWebgl(), pinned: this.pin.readouts, challenge: this.activities.challenge },
    };
  }

  settleSoon() {
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => this.#rest(), REST_MS);
  }

  #ask({ polling = false } = {}) {
    this.#polling = polling;
    this.#revision++;
    this.#exact = false;
    clearTimeout(this.#pollTimer);
    if (this.root.dataset.state !== "error") this.status.showState("busy");
    this.loop.ask();
  }

  #rest() {
    const wasMoving = this.#moving;
    this.#moving &&= this.pointerDown;
    const needsServer = wasMoving && !this.#moving && (this.reply?.putOff || this.#watching);
    if (needsServer || this.#framed) {
      this.#framed = false;
      this.#ask();
    } else if (this.#exact) this.#settle();
    if (!this.#moving) this.loop.hurry();
  }

  // Showing results

  // A frame of the player's film, drawn without the server
  showFrame(reply, changes) {
    this.loop.discard();
    this.#revision++;
    this.#exact = false;
    this.#framed = true;
    Object.assign(this.given, changes);
    setAttribute(this.root, "data-state", "busy");
    this.status.endWait();
    if (reply !== this.shown) this.#draw(reply);
  }

  #receive(reply, current) {
    this.reply = reply;
    this.#watching = Boolean(reply.job) || (this.#watching && this.#moving);
    if (reply.corrections.length) this.#corrections = reply.corrections;
    if (current) {
      this.given = reply.given;
      this.fitted = Boolean(reply.view) && !reply.job && !reply.putOff;
      this.#exact = true;
      this.#polling = false;
      this.#framed = false;
    }
    if (!reply.view && this.#shownTab !== reply.values.tab) this.#blank();
    this.controls.show(reply, { current, dragged: this.#moving && this.pointerDown });
    this.status.showTab(reply.values.tab);
    const drawn = this.#draw(reply);
    if (reply.job) this.status.showState("busy", { message: `${reply.job.title}…`, share: reply.job.share, button: "Cancel" });
    else if (reply.putOff && this.#moving) this.status.showState("busy", { message: "Release to compute" });
    else {
      this.status.endWait();
      this.status.showState("busy");
    }
    this.root.dispatchEvent(new CustomEvent("glassbox:reply", { bubbles: true, detail: { reply, current } }));
    if (!current) return;
    const revision = this.#revision;
    Promise.resolve(drawn).then(() => revision === this.#revision && this.#follow(reply));
  }

  #follow(reply) {
    // A job that has not begun has nothing to show, and asking after it only takes time from those ahead of it.
    const longest = reply.job?.share ? 1000 : 3000;
    if (reply.job) this.#pollTimer = setTimeout(() => this.#ask({ polling: true }), Math.min(POLL_MS * 1.3 ** this.#polls++, longest));
    else this.#polls = 0;
    if (reply.putOff && !this.#moving && !this.#cancelled) this.#ask();
    else if (!this.#moving) this.#settle();
  }

  #draw(reply) {
    const { view, problem, values } = reply;
    if (view || problem) this.shown = reply;
    this.status.showNotices([...this.#corrections, ...(view?.notices ?? [])], problem);
    // The old picture stays up during a wait, but not beside the news that there is no model.
    if (!view && problem) {
      this.#blank();
      this.root.dataset.frame++;
    }
    this.root.classList.toggle("stale", !view);
    if (!view) return;
    this.#shownTab = values.tab;
    beforePaint(this, () => this.status.showView(view));
    if (!this.#moving) writeNow();
    return this.panels.show(this.pin.haunt(view.panels, values.tab), this.#moving && !this.#framed && !this.spec.tabs[values.tab].wideSide);
  }

  #blank() {
    writeNow();
    this.panels.clear();
    this.status.showView(null);
  }

  // The student has stopped: bring the slower parts of the page up to date.
  async #settle() {
    const { reply } = this;
    const revision = this.#revision;
    writeNow();
    this.#writeAddress();
    if (reply.job) return this.panels.drawing || this.status.showLesson();
    if (this.panels.waiting) await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    await this.panels.drawing;
    await this.panels.flush();
    if (revision !== this.#revision) return;
    this.status.showLesson();
    if (!this.#moving) this.status.fitCaption(); // a slider that pauses is still held
    for (const { content } of this.panels.all.values()) content.describeInWords?.(reply.view?.sentence ?? "");
    if (reply.serverFault) this.status.showState("error", { message: "Not computed", button: "Try again" });
    else if (this.#cancelled) this.status.showState("ready", { message: "Cancelled: this picture is unfinished", button: "Start again" });
    else if (!reply.putOff) this.status.showState("ready");
    for (const player of this.players) if (!player.host.hidden) player.refresh();
    if (this.#expected) this.loop.lookAhead({ ...this.describe(), settings: { ...this.given, ...this.#expected }, settled: false });
    this.#expected = null;
    this.root.dispatchEvent(new CustomEvent("glassbox:settled", { bubbles: true, detail: { reply } }));
  }

  #fail(hopeless, status) {
    if (status === 401) return this.status.showState("error", { message: "Reload the page, and enter the course passcode" });
    const message = hopeless ? "The server could not compute these settings" : "No answer from the server. Trying again…";
    this.status.showState("error", { message, button: hopeless ? "Try again" : "" });
  }

  query(page = {}) {
    const named = this.spec.settings.filter(({ name }) => name in this.given).map(({ name }) => [name, this.given[name]]);
    const query = String(new URLSearchParams([...named, ...Object.entries(page)])).replaceAll("%2C", ",");
    return query && `?${query}`;
  }

  link(page) {
    return location.origin + this.path + this.query(page);
  }

  #writeAddress() {
    const address = this.link(this.page);
    // Dash rebuilds the page when its own Location changes; replaceState goes past it.
    if (location.pathname === this.path && location.href !== address) history.replaceState(history.state, "", address);
  }

  // Wiring

  #listen() {
    const options = { capture: true, signal: this.#listening.signal };
    addEventListener("pointerdown", () => (this.pointerDown = true), options);
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => ((this.pointerDown = false), (this.#moving || this.#framed) && !this.players.some((player) => player.playing) && this.#rest()), options);
    }
  }

  restyle() {
    forgetTheme();
    this.status.fitCaption();
    this.panels.restyle();
  }

  leaveJobs() {
    const body = JSON.stringify({ ...this.describe(), cancelled: true, settled: true });
    if (this.#watching) navigator.sendBeacon(this.spec.live, body);
  }

  close() {
    document.documentElement.classList.remove("embedded");
    this.leaveJobs();
    this.loop.close();
    this.#listening.abort();
    for (const timer of [this.#restTimer, this.#pollTimer]) clearTimeout(timer);
    for (const player of this.players) player.stop();
    this.panels.clear();
  }
}
