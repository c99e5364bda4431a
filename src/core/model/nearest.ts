/** The name that a misspelling most likely stands for, if any is close enough. Letter case is free. */
export function nearest(word: string, names: readonly string[]): string | undefined {
  let best: string | undefined;
  let limit = Math.max(word.length < 4 ? 1 : 2, Math.floor(word.length / 3));
  for (const name of names) {
    if (Math.abs(name.length - word.length) > limit) continue;
    const edits = editDistance(word.toLowerCase(), name.toLowerCase());
    if (edits <= limit) [best, limit] = [name, edits - 1];
  }
  return best;
}

/** People also leave out a queue's parents, or a device's vendor. */
export function nearestPath(word: string, paths: readonly string[]): string | undefined {
  return paths.find((each) => each.split(/[./]/).at(-1) === word) ?? nearest(word, paths);
}

/** The end of a message about an unknown name. */
export function suggest(guess: string | undefined): string {
  return guess === undefined ? "" : `; did you mean ${guess}?`;
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(above[j]! + (a[i] === b[j] ? 0 : 1), above[j + 1]! + 1, row[j]! + 1));
    }
    above = row;
  }
  return above[b.length]!;
}
