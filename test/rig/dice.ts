import { hash } from "node:crypto";
import { times } from "./objects.ts";

/** Choices that depend on the seed alone. */
export function diceOf(seed: number | string) {
  let throws = 0;
  const fraction = () => hash("sha256", `${seed} ${throws++}`, "buffer").readUInt32BE() / 2 ** 32;
  const between = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  const chance = (probability: number) => fraction() < probability;
  return {
    fraction,
    /** A whole number, both ends included. */
    between,
    chance,
    pick: <T>(...choices: T[]) => choices[between(0, choices.length - 1)],
    maybe: <T>(probability: number, make: () => T) => (chance(probability) ? make() : undefined),
    some: <T>(low: number, high: number, make: (index: number) => T) => times(between(low, high), make),
    shuffled: <T>(items: T[]) =>
      items
        .map((item) => ({ item, order: fraction() }))
        .sort((a, b) => a.order - b.order)
        .map(({ item }) => item),
  };
}

export type Dice = ReturnType<typeof diceOf>;
