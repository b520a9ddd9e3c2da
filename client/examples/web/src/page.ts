// What players write is only ever put into the page as text.

export function find<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

export function add<Tag extends keyof HTMLElementTagNameMap>(parent: HTMLElement, tag: Tag, text = ""): HTMLElementTagNameMap[Tag] {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

/** For the bars and the cooldowns of style.css. */
export function setShare(element: HTMLElement, share: number): void {
  element.style.setProperty("--share", `${Math.round(100 * share)}%`);
}
