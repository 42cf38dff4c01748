import { blank } from './marks.js';

/** @import { Finder, Found } from './types' */

// Each definition of a function, in every `#if` branch.
/** @type {Finder} */
export function inFunction(text, name) {
  const code = blank(text);
  const result = '\\b((low|medium|high)p\\s+)?(?!(return|else|define)\\b)\\w+(\\s*\\[.*?]\\s*|\\s+)';
  const head = RegExp(`${result}${name}\\s*\\([^;{}]*{`, 'g');
  /** @type {Found[]} */
  const found = [];
  for (let match; (match = head.exec(code)); ) {
    const bodyStart = head.lastIndex;
    const bodyEnd = closingBrace(code, bodyStart);
    if (!bodyEnd) continue;
    found.push({ start: match.index, end: bodyEnd + 1, bodyStart, bodyEnd });
    head.lastIndex = bodyEnd;
  }
  return found;
}

// Each branch of a conditional starts at the depth of its `#if`.
/** @type {(code: string, from: number) => number | undefined} */
function closingBrace(code, from) {
  let depth = 1;
  const conditionals = [];
  for (const { 0: token, 1: directive, index } of code.slice(from).matchAll(/#\s*(if|el|endif)|[{}]/g)) {
    if (directive === 'if') conditionals.push(depth);
    else if (directive === 'endif') conditionals.pop();
    else if (directive) depth = conditionals.at(-1) ?? depth;
    else depth += token === '{' ? 1 : -1;
    if (!depth) return from + index;
  }
}
