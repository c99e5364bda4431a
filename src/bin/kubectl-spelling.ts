const GLOBAL_FLAG = /^(--kubeconfig|--context|--namespace|-n)(=|$)/;

/**
 * Respells what kubectl accepts and commander does not: `-o=json`, `--dry-run=client`, the command `version`, and
 * kubectl's global flags ahead of the command, as an alias puts them.
 */
export function fromKubectlSpelling(args: readonly string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const words = args
    .slice(0, end)
    .map((word) => (word === "--dry-run=client" ? "--dry-run" : word))
    .flatMap((word) => (/^-[a-z]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : word));
  const leading: string[] = [];
  while (GLOBAL_FLAG.test(words[0] ?? "")) leading.push(...words.splice(0, words[0]!.includes("=") ? 1 : 2));
  if (words[0] === "version") return ["--version"];
  return [...words, ...leading, ...args.slice(end)];
}
