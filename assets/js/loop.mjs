// The live loop: always sends the newest settings, never floods the server, and ends on the final value.
import { clamp } from "./dom.mjs";
import { post } from "./wire.mjs";

export class Loop {
  held = new Map();
  #asked = 0; // requests are numbered by the change that they carry
  #sent = 0;
  #shown = 0;
  #inFlight = 0;
  #window = 1;
  #notBefore = 0;
  #networkMs = Infinity; // the quickest round trip so far, less the server's own time
  #failures = 0;
  #timer;
  #closed = false;
  #ahead = null;

  constructor(url, { describe, onReply, onFailure }) {
    Object.assign(this, { url, describe, onReply, onFailure });
  }

  ask() {
    this.#asked++;
    if (this.#failures) this.#notBefore = Math.min(this.#notBefore, performance.now() + 250);
    this.#pump();
  }

  // Replies to everything asked so far are no longer wanted.
  discard() {
    this.#sent = this.#shown = ++this.#asked;
  }

  // Fetches the answer to the request that is likely to come next. If it does come, it costs no second request.
  async lookAhead(request) {
    const text = JSON.stringify(request);
    const answer = await post(this.url, request, this.held).catch(() => null);
    const [reply] = answer?.replies ?? [];
    this.#ahead = reply?.view && !reply.job && !reply.putOff ? { text, answer } : null;
  }

  // The student has let go: the final value does not wait out a pause.
  hurry() {
    if (!this.#failures) this.#notBefore = 0;
    this.#pump();
  }

  close() {
    this.#closed = true;
  }

  #pump() {
    clearTimeout(this.#timer);
    if (this.#closed || this.#sent === this.#asked || this.#inFlight >= this.#window) return;
    const wait = this.#notBefore - performance.now();
    if (wait > 0) this.#timer = setTimeout(() => this.#pump(), wait);
    else this.#send();
  }

  async #send() {
    const number = (this.#sent = this.#asked);
    const started = performance.now();
    if (this.#window > 1) this.#notBefore = started + this.#networkMs / this.#window;
    this.#inFlight++;
    const [request, ahead] = [this.describe(), this.#ahead];
    const foreseen = ahead?.text === JSON.stringify(request);
    this.#ahead = null;
    let answer, failure;
    try {
      answer = await (foreseen ? ahead.answer : post(this.url, request, this.held));
    } catch (error) {
      failure = error;
    }
    this.#inFlight--;
    if (answer && !foreseen) this.#pace(performance.now() - started, answer);
    if (this.#closed) return;
    if (failure && number === this.#sent && number > this.#shown) this.#retry(failure);
    this.#pump();
    if (answer && number > this.#shown) {
      this.#shown = number;
      this.held = answer.replies[0].view ? answer.replies[0].parts : new Map([...this.held, ...answer.replies[0].parts]);
      this.onReply(answer.replies[0], number === this.#asked);
    }
  }

  // One request in flight, unless it is only distance that makes the wait; a pause when the server is crowded.
  #pace(elapsedMs, { serverMs, pauseMs }) {
    this.#failures = 0;
    this.#networkMs = Math.min(this.#networkMs, elapsedMs - serverMs);
    const queuedMs = elapsedMs - serverMs - this.#networkMs;
    const idle = queuedMs + serverMs < this.#networkMs / 2;
    this.#window = idle ? clamp(Math.floor(this.#networkMs / 25), 1, 3) : 1;
    const pause = Math.max(pauseMs, queuedMs > 60 ? Math.min(queuedMs, 1000) / 2 : 0);
    if (pause && !this.describe().settled) this.#notBefore = performance.now() + pause;
  }

  #retry(failure) {
    this.#window = 1;
    this.#notBefore = performance.now() + Math.min(200 * 2 ** this.#failures++, 3000);
    // Asking again cannot mend a request that the server refused, or one that it keeps failing on.
    const hopeless = [400, 404, 413].includes(failure.status) || (failure.status === 500 && this.#failures > 2);
    if (!hopeless) this.#asked++;
    this.onFailure(hopeless, failure.status);
  }
}
