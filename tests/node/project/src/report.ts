import { Stock, type Item } from './stock.js'

type Totals<K extends string> = { [Key in K as `total${Capitalize<Key>}`]: number }

export async function report(load: () => Promise<Item[]>): Promise<Totals<'price' | 'count'>> {
    const stock = (await load()).reduce((all, item) => all.add(item, '2'), new Stock())
    return { totalPrice: [...stock].reduce((sum, [item, count]) => sum + item.price * count, 0) }
}
