// A list of words as one line of text. A /pattern/ or a "quoted word" keeps its own commas.

const WORD = /\s*(?:\/(?:\\.|[^/\\])+\/[a-z]*|"(?:\\.|[^"\\])*"|“[^”]*”)(?=\s*(?:[,，、]|$))|[^,，、]+/g;

/** @param {string} word */
function unquoted(word) {
  if (/^“[^”]*”$/.test(word)) return word.slice(1, -1);
  try {
    return word.startsWith('"') ? String(JSON.parse(word)) : word;
  } catch {
    return word; // its closing quote has yet to be typed
  }
}

/** @param {string} text */
export const parseWords = (text) => (text.match(WORD) ?? []).map((word) => unquoted(word.trim())).filter(Boolean);

/** Quotes each word that would otherwise not be read back as it is, or would run into a later one. @param {string[]} [words] */
export const printWords = (words) => (words ?? []).map((word) => {
  const plain = !/["“”\n]/.test(word) && parseWords(`${word}, /`)[0] === word;
  return plain ? word : JSON.stringify(word);
}).join(', ');
