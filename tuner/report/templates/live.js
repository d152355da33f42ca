// Keeps a served page up to date. It changes only the nodes that differ, so that the reader's
// place, selection, open folds and typing all stay.
(() => {
  const POLL_MILLISECONDS = 2000;
  const status = document.getElementById("status");
  let version = null;

  function patch(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    const wanted = [...fresh.childNodes];
    const keys = new Set(wanted.map(keyOf));
    let next = old.firstChild;
    const dropNext = () => {
      const gone = next;
      next = next.nextSibling;
      gone.remove();
    };
    for (const child of wanted) {
      while (next && !keys.has(keyOf(next))) dropNext();
      if (next && keyOf(next) === keyOf(child)) {
        patch(next, child);
        next = next.nextSibling;
      } else old.insertBefore(child, next);
    }
    while (next) dropNext();
  }

  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

  function show(html) {
    const fresh = new DOMParser().parseFromString(html, "text/html");
    const places = [...document.querySelectorAll("main :is(h2, p, tr, figure, summary, pre)")]
      .map((node) => [node, node.getBoundingClientRect()])
      .filter(([, box]) => scrollY > 0 && box.height > 0 && box.bottom > 0);
    document.title = fresh.title;
    for (const part of ["header", "main"]) {
      patch(document.querySelector(part), fresh.querySelector(part));
    }
    const [anchor, box] = places.find(([node]) => node.isConnected) ?? [];
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - box.top);
  }

  async function poll() {
    try {
      if (document.hidden) return;
      const headers = { "X-Poll": "1", ...(version && { "If-None-Match": version }) };
      const answer = await fetch(location.href, { headers, cache: "no-store" });
      if (answer.ok) {
        version = answer.headers.get("ETag");
        show(await answer.text());
      }
      const trouble = answer.status === 403 ? "needs the new token" : `error ${answer.status}`;
      report(answer.ok || answer.status === 304 ? "live" : trouble);
    } catch {
      report("no server");
    } finally {
      setTimeout(poll, POLL_MILLISECONDS);
    }
  }

  function report(state) {
    if (status.textContent !== state) status.textContent = state;
    status.classList.toggle("stale", state !== "live");
  }

  setTimeout(poll, POLL_MILLISECONDS);
})();
