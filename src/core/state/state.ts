import { Pool, SetMap } from "../model/collections.ts";
import { DEFAULT_PARTITION } from "../model/names.ts";
import type { AttributeFacts } from "../model/node.ts";
import type { PodGroupFacts } from "../model/pod.ts";
import { Budgets } from "./budgets.ts";
import { Census } from "./census.ts";
import type { Node } from "./node.ts";
import { IMPLICIT_DEFAULT, Partition } from "./partition.ts";
import type { Gang, Pod, SharedRequest } from "./pod.ts";
import { Storage } from "./storage.ts";
import { Ledger } from "./usage.ts";

/** The cluster as the engine sees it. Every count in it can be derived from the pods' seats. */
export class State {
  readonly nodes = new Map<string, Node>();
  readonly nodesByHostname = new SetMap<string, Node>();
  readonly partitions = new Map([[DEFAULT_PARTITION, new Partition(IMPLICIT_DEFAULT)]]);
  readonly attributes = new Map<string, AttributeFacts>();
  /** How many domains each spread rule can reach. Emptied when any node changes. */
  readonly domainCounts = new Map<string, number>();

  readonly pods = new Map<string, Pod>();
  readonly requests = new Pool<SharedRequest>();
  readonly gangs = new Map<string, Gang>();
  readonly podGroups = new Map<string, PodGroupFacts>();
  readonly census = new Census(this);
  readonly ledger = new Ledger();
  readonly storage = new Storage();
  readonly budgets = new Budgets();

  /** Work done so far, in the units of a step's budget. */
  work = 0;
  private lastId = 0;

  nextId(): number {
    return ++this.lastId;
  }
}
