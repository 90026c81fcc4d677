// What a student has done stays in their browser. Storage can be full, or refused in an embedded frame.
export function recall(key, otherwise = null) {
  try {
    return JSON.parse(localStorage.getItem(`glassbox:${key}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

// False if it could not be kept
export function keep(key, value) {
  try {
    localStorage.setItem(`glassbox:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
