// What the pages need of the browser itself: a private token, the way back to the login, and care for the keyboard.

const UPLOADER = "[data-testid=stFileUploader]";

// It is empty where the browser keeps nothing.
function token(name) {
  try {
    const random = () => Array.from(crypto.getRandomValues(new Uint32Array(6)), (part) => part.toString(36)).join("-");
    if (!localStorage.getItem(name)) localStorage.setItem(name, random());
    return localStorage.getItem(name);
  } catch {
    return "";
  }
}

// A restart ends every login, and Streamlit would go on retrying behind "status 401".
async function reloadIfLoggedOut() {
  if (document.querySelector("[data-test-connection-state=CONNECTED]")) return;
  const answer = await fetch(location.href, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (answer?.status === 401) location.reload();
}

// The uploader is emptied by making a new one, which would leave the focus nowhere.
// Returns what to call after a change to the page.
function focusKeeper() {
  let wasThere = false;
  document.addEventListener("focusin", ({ target }) => (wasThere = Boolean(target.closest(UPLOADER))));
  document.addEventListener("pointerdown", ({ target }) => (wasThere &&= Boolean(target.closest(UPLOADER))));
  return () => {
    if (wasThere && document.activeElement === document.body) document.querySelector(`${UPLOADER} button`)?.focus();
  };
}

// A box of fixed height scrolls, and the keyboard must be able to reach it for that.
function letBoxesTakeFocus() {
  document.querySelectorAll("[data-testid=stVerticalBlock][overflow=auto]:not([tabindex])").forEach((box) => (box.tabIndex = 0));
}

// Streamlit takes Escape for "clear" in a number, in a closed picker, and in an open picker of one choice.
function spareChoices(event) {
  if (event.key !== "Escape") return;
  const field = event.target;
  if (field.matches("[data-testid=stSelectbox] [role=combobox][aria-expanded=true]")) {
    event.stopPropagation();
    field.blur(); // This closes the list and drops what was typed.
    field.focus();
  } else if (field.matches("input[type=number], [role=combobox]:not([aria-expanded=true])")) {
    event.stopPropagation();
  }
}

function browse({ target }) {
  if (target.closest(".evaldial-upload")) document.querySelector(`${UPLOADER} input`).click();
}

export default function mount({ data, setStateValue }) {
  const own = token(data.name);
  if (own !== data.heard) setStateValue("token", own);
  if (window.evaldialListens) return;
  window.evaldialListens = true;
  if (data.isGuarded) setInterval(reloadIfLoggedOut, 1000);
  for (const mend of [focusKeeper(), letBoxesTakeFocus]) {
    new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
  }
  window.addEventListener("keydown", spareChoices, { capture: true });
  document.addEventListener("click", browse);
}
