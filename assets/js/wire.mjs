// The browser's half of services/wire.py.
const ARRAYS = { B: Uint8Array, f: Float32Array, d: Float64Array };
const TIME_OUT_MS = 20_000;

function bytesOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

function nest(flat, [count, ...rest]) {
  if (!rest.length) return flat;
  const size = flat.length / count;
  return Array.from({ length: count }, (_, row) => nest(flat.subarray(row * size, (row + 1) * size), rest));
}

// A part that has not changed comes back as the very same object, which is how panels know not to redraw it.
function revive(value, held, used) {
  if (value === null || typeof value !== "object") return value;
  if (value.$array) return nest(new ARRAYS[value.$array](bytesOf(value.base64).buffer), value.shape);
  if (value.$part) {
    if ("content" in value) held.set(value.$part, revive(value.content, held, used));
    used.set(value.$part, held.get(value.$part));
    return held.get(value.$part);
  }
  for (const key in value) value[key] = revive(value[key], held, used);
  return value;
}

// `held` maps digests to parts. Each reply lists its own parts as `parts`.
export async function post(url, request, held) {
  const known = new Map(held);
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...request, held: [...known.keys()] }),
    signal: AbortSignal.timeout(TIME_OUT_MS),
  });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  const text = await response.text();
  const replies = JSON.parse(text).map((reply) => {
    const parts = new Map();
    return Object.assign(revive(reply, known, parts), { parts });
  });
  const [serverMs = 0, pauseMs = 0] = response.headers.get("Server-Timing")?.match(/[\d.]+/g)?.map(Number) ?? [];
  return { replies, serverMs, pauseMs, bytes: Number(response.headers.get("Content-Length")) || text.length };
}
