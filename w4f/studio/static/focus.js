// Keeps the keyboard's place while controls are drawn anew, and while a dialog is open.

const controlsIn = (panel) => [...panel.querySelectorAll("a[href], button, input, select, textarea, [tabindex]")];
const nameOf = (control) =>
  `${control.localName} ${control.ariaLabel ?? control.labels?.[0]?.textContent ?? control.textContent}`;

/**
 * Gives a function that finds a control of the panel again: itself, or the one of its name that has replaced it, or
 * else the nearest button, so that Tab goes on from there.
 */
export function bookmark(control, panel) {
  const name = nameOf(control);
  const namesakes = () => controlsIn(panel).filter((each) => nameOf(each) === name);
  const [place, rank] = [controlsIn(panel).indexOf(control), namesakes().indexOf(control)];
  return () => {
    const same = control.isConnected ? control : namesakes()[rank];
    if (same && !same.disabled) return same;
    const all = controlsIn(panel);
    const isUsable = (each) => each.matches("button:enabled");
    return all.slice(0, place + 1).findLast(isUsable) ?? all.find(isUsable);
  };
}

/** Chromium gives a text box its focus back when a dialog closes, but not its caret, and then drops every key. */
export function refocus(control) {
  control.blur();
  control.focus({ preventScroll: true });
}

/** Holds the keys that are typed into `element` from now on. The function that it gives stops, and gives their text. */
export function holdKeys(element) {
  const keys = [];
  const hold = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Backspace") keys.pop();
    else if (event.key === "Enter") keys.push(event.repeat ? "" : "\n");
    else if ([...event.key].length === 1) keys.push(event.key);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  element.addEventListener("keydown", hold, true);
  return () => {
    element.removeEventListener("keydown", hold, true);
    return keys.join("");
  };
}
