// The mistakes here and in the other files are for the tools to find.
export interface Item { name: string; price: number; tags?: readonly string[] }

export type Change = { kind: 'add', item: Item, count: number } | { kind: 'remove', name: string }

export class Stock<T extends Item = Item> implements Iterable<[T, number]> {
    readonly #counts = new Map<string, [T, number]>()

    add(item: T, count = 1): this { this.#counts.set(item.name, [item, this.count(item.name) + count]); return this }
    count(name: string): number { return this.#counts.get(name)[1] }
    *[Symbol.iterator]() { yield* this.#counts.values() }
}

export function describe(change: Change): string {
    switch (change.kind) {
        case 'add': return `${change.count} of ${change.name}`
        case 'remove': return `no more ${change.name}`
    }
}
