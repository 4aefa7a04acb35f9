"""Prints the results of everyday operations, which must be those of x86-64 Linux. A warning is an error."""

import io
import warnings

import numpy as np
import pandas as pd

EXPRESSIONS = """
np.arange(100_000).sum(), (np.arange(100_000) ** 2).max(), np.array([2**31 - 1]) + 1, np.cumprod([2**20] * 3)
np.random.RandomState(0).randint(10**12, size=2), np.random.RandomState(0).binomial(np.array([9, 90]), 0.5)
np.append(np.argsort([2, 1]), 0).tolist(), np.add.reduceat(np.arange(6), np.array([0, 3]))
np.eye(2).argmax(0, out=np.zeros(2, int)), np.linalg.solve([[2, 0], [0, 4]], [2, 2]), np.fft.rfft([1, 2])
t.merge(u, on="k"), t.merge(u, on="k", how="outer"), t.merge(u, how="cross").shape
t.merge(u, on=["k", "g"], how="left"), t.merge(u, left_index=True, right_index=True, how="right")
t.merge(u, on="k", how="left_anti"), t.join(u.set_index("k"), on="k", suffixes=("", "_"))
t.set_index("k").merge(u, left_index=True, right_on="k"), m.join(u.set_index("g"), suffixes=("", "_"))
pd.merge_asof(t.sort_values("k"), u.sort_values("k"), on="k", by="g"), pd.merge_ordered(u, u, on="k")
t.pivot_table("x", "g", "k", margins=True), pd.crosstab(t.g, t.k), t.pivot(columns="g", values="x")
t.melt("g", ["x", "k"]), t[["x", "k"]].stack(), m.x.unstack(), m.unstack().stack(), m.unstack(sort=False)
pd.concat([t, u], keys=["t", "u"]), pd.concat([t, u], axis=1), pd.get_dummies(t.g), t.T.T
t.assign(v=t.g.map(lambda it: [it] * 2)).explode("v"), t.g.str.split("", expand=True), t.g.str.get_dummies()
m.sort_index(), m.sort_index(level=1), m.swaplevel().sort_index().loc[2], m.xs("a"), m.drop("a", level=0)
m.sort_index().loc[(["b", "a"], slice(None)), :], m.sort_index().loc["a":"b"], m.reset_index()
m.reindex(["b", "a"], level=0), m.sub(t.groupby("g").x.mean(), level=0, axis=0), m.index.union(m.index[:2])
m.iloc[:2].index.remove_unused_levels().tolist(), m.index.sortlevel(1)[1].tolist(), m.index.duplicated()
t.sort_values(["g", "x"]), t.nlargest(3, "x"), t.nsmallest(3, ["k", "x"]), t.rank(numeric_only=True)
t.drop_duplicates("g"), t.value_counts(["g", "k"]), t.describe(), t.corr(numeric_only=True), t.mode()
t.sample(3, random_state=0), t.reindex([9, 1]), t.shift(1), t.ffill(), t.x.interpolate(), t.dropna()
t.k.repeat(t.k), t.k.isin([1]), t.k.cumsum(), t.k.searchsorted(2).item(), t.k.argsort().tolist()
t.set_index("k").loc[[2, 1]], t.set_index("k").x.align(u.set_index("k").y), t.query("k > 1"), t.take([2, 0])
g.sum(), g.agg(["min", "std"]), g.transform("mean"), g.apply(lambda it: it.x.max()), g.cumcount(), g.ngroup()
g.rank(), g.nth(1), g.head(1), g.tail(1), g.shift(), g.ffill(), g.quantile(0.5), g.idxmax(), g.describe()
g.value_counts(), g.k.value_counts(bins=2), g.nunique(), g.filter(any), g.sample(1, random_state=0), g.size()
g.x.rolling(2).mean(), g.x.expanding().sum(), g.x.ewm(1).mean(), g.x.nlargest(1), g.cumsum(), g.diff()
t.groupby("g", as_index=False).k.sum().drop(columns="g"), m.reset_index().assign(z=1).drop(columns="k")
t.groupby(["g", "k"], sort=False).x.sum(), t.groupby([c, "g"], observed=False).x.count()
t.groupby("x", dropna=False).k.sum(), t.groupby(c, observed=False, sort=False, dropna=False).k.sum()
c, pd.qcut(t.x, 2), c.value_counts(), c.sort_values(), c.cat.codes.tolist(), c.describe(), c.astype(str)
s.resample("2D").sum(), s.resample("12h").ffill(), s.resample("W").ohlc(), s.resample("2D").transform("max")
s.rolling("2D").sum(), s.asfreq("2D"), s.to_period("M"), s.tz_localize("Europe/Oslo").tz_convert("UTC")
t.groupby(["g", pd.Grouper(key="d", freq="2D")]).x.sum(), t.set_index("d").groupby("g").x.resample("2D").sum()
s.to_period("D").resample("2D").mean(), s.between_time("0:00", "1:00"), t.d.dt.strftime("%F"), t.d.diff()
t.convert_dtypes().groupby("g").k.sum(), t.x.astype("Sparse[float]").sum(), t.compare(t.fillna(0))
pd.Index([3, 1]).union([2]), pd.Index([3, 1]).symmetric_difference([1, 5]), pd.Index([3, 1]).delete(0)
pd.read_csv(io.StringIO(t.to_csv())), pd.read_json(io.StringIO(t.to_json(date_format="iso"))), t.to_html()
"""

if __name__ == "__main__":
    warnings.simplefilter("error")
    t = pd.DataFrame({"g": list("babbac"), "k": [2, 1, 3, 1, 2, 2], "x": [1.5, 2, None, 4, -1, 9]})
    t["d"] = pd.date_range("2024-03-29", periods=6)
    u = pd.DataFrame({"k": [2, 1, 7], "g": list("acb"), "y": [10, 20, 2**40]})
    m, s, c = t.set_index(["g", "k"])[["x"]], t.set_index("d").x, pd.cut(t.k, 2)
    names = {"io": io, "np": np, "pd": pd, "t": t, "u": u, "m": m, "s": s, "c": c}
    names["g"] = t[["g", "k", "x"]].groupby("g")
    for expression in EXPRESSIONS.strip().splitlines():
        print(">>>", expression, *eval(expression, names), sep="\n")
