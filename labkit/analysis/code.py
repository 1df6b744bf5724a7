"""The code that fits an Analysis's model without it: given the table as `data`, it leaves the model in `fit`.

labkit's formulas are not quite anyone else's. So whatever another package would read differently becomes a column
with a plain name first, and the formula that follows means the same everywhere.
"""

import ast
import re
import textwrap
from collections.abc import Mapping

import numpy as np

from labkit.analysis.dialects import Python, R, is_plain
from labkit.analysis.inputs import Inputs
from labkit.analysis.state import Exclusion, State
from labkit.errors import ModelError, require_choice
from labkit.formats import listing
from labkit.regression.arrays import Bools
from labkit.regression.columns import TRUTH_LEVELS, Factor, level_name
from labkit.regression.design import Design
from labkit.regression.expression import Variable
from labkit.regression.fit import Fit

LANGUAGES = {"labkit": "labkit", "statsmodels": "statsmodels", "r": "R"}
_INLINE = ("log", "log2", "log10", "exp", "sqrt", "abs")
_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "smf.": "import statsmodels.formula.api as smf",
    "lk.": "import labkit as lk",
}


def write_code(language: str, inputs: Inputs, everyone: Design, state: State, fit: Fit, then: Mapping[str, str]) -> str:
    """`then` has further lines for some languages. In them {formula}, {candidates} and {weights} are filled in."""
    require_choice("language", language := language.lower() if isinstance(language, str) else language, LANGUAGES)
    writer = _Writer(R() if language == "r" else Python(), inputs, everyone, fit)
    lines, text = writer.lines, writer.dialect.literal
    lines.append("used <- data" if language == "r" else "used = data.copy()")
    # center(), scale() and poly() take their constants from all the cases, so labkit must see them all first.
    drop_later = language == "labkit" and any(everyone.constants.values())
    weights = writer.choose_cases(State(()) if drop_later else state)
    formula = text(fit.formula if language == "labkit" else writer.formula())
    if language == "labkit":
        weights = weights and f", weights={text(str(weights))}"
        later = f".without({writer.dialect.several(everyone.labels[row] for row in state.dropped_rows)})"
        lines.append(f"fit = lk.ols({formula}, used{weights}){later * (drop_later and bool(state.exclusions))}")
        if drop_later and state.exclusions and language in then:
            lines.append("used = used.loc[fit.influence().index]")
    elif language == "statsmodels":
        weights = weights and f", weights={writer.dialect.as_number(writer.dialect.column(inputs.key(weights)))}"
        lines.append(f"fit = smf.{'wls' if weights else 'ols'}({formula}, used{weights}).fit()")
    else:
        formula, weights = formula[1:-1], weights and f", weights = {writer.bare(weights)}"
        lines.append(f"fit <- lm({formula}, data = used{weights})")
        if any(isinstance(values, Factor) and "NA" in values.levels for values in everyone.sources.values()):
            lines.append(
                f'stopifnot(nobs(fit) == {fit.n})  # NA is a level here, so read the file with na.strings = ""'
            )
    lines += filter(
        None, [then.get(language, "").format(formula=formula, weights=weights, candidates=text(str(everyone.formula)))]
    )
    body = "\n".join(lines)
    imports = [
        line for prefix, line in _IMPORTS.items() if language != "r" and re.search(rf"\b{re.escape(prefix)}", body)
    ]
    return "\n".join([*imports, *[""] * bool(imports), body, ""])


def verbatim(value: object) -> str:
    """A value as a literal in one of `then`'s lines, where a name's own braces must not be filled in."""
    return repr(value).replace("{", "{{").replace("}", "}}")


class _Writer:
    def __init__(self, dialect: Python, inputs: Inputs, everyone: Design, fit: Fit) -> None:
        self.dialect, self.inputs, self.everyone, self.fit = dialect, inputs, everyone, fit
        self.lines: list[str] = []
        self._taken, self._named = set(inputs.names), dict[object, str]()

    def choose_cases(self, state: State) -> str:
        """Returns the name of the column of weights, if there is one."""
        dialect, inputs, design = self.dialect, self.inputs, self.everyone
        weights = inputs.weights if isinstance(inputs.weights, str) else ""
        if isinstance(inputs.weights, np.ndarray):
            weights = self._new_column("weights", "weight", dialect.several(inputs.weights).replace("nan", "np.nan"))
        weight = inputs.key(weights)
        conditions, outside = self._ranges(state)
        self._drop([each for each in state.exclusions if not outside[each.row]])
        if "missing values" in design.left_out:
            self._comment("Every candidate model uses the same complete cases")
            for name, values in design.sources.items():
                if isinstance(dialect, R) and isinstance(values, Factor) and inputs.table[inputs.key(name)].hasnans:
                    column = dialect.column(name)
                    self.lines.append(f'{column}[{column} %in% ""] <- NA')  # read.csv keeps a blank as text
            self.lines.append(
                dialect.drop_missing([*map(inputs.key, design.formula.sources), *[weight] * bool(weights)])
            )
        if "weight 0" in design.left_out:
            self.lines.append(dialect.keep(f"{dialect.column(weight)} > 0"))
        self.lines += map(dialect.keep, conditions)
        return weights

    def _drop(self, exclusions: list[Exclusion]) -> None:
        """This comes before any other row goes, so that a position is that of the table as it was given."""
        by_reason: dict[str, list[str]] = {}
        for each in exclusions:
            by_reason.setdefault(each.reason, []).append(self.everyone.labels[each.row])
        for reason, names in by_reason.items():
            self._comment(f"Without {listing(names)}{': ' * bool(reason)}{reason}")
        if rows := sorted(each.row for each in exclusions):
            labels = self.everyone.cases[rows].tolist()
            if not isinstance(self.dialect, R) and all(type(label) in (int, str) for label in labels):
                self.lines.append(f"used = used.drop({self.dialect.several(labels)})")
            else:
                self.lines.append(self.dialect.drop_rows(self.inputs.usable_rows[rows].tolist()))

    def bare(self, name: str) -> str:
        return name if is_plain(name) else self._new_column(("bare", name), name, self.dialect.column(name))

    def _ranges(self, state: State) -> tuple[list[str], Bools]:
        """Conditions for the restricted ranges, and the cases that they put out."""
        conditions, outside = [], np.zeros(self.everyone.n, bool)
        for name in dict.fromkeys(each.restricts for each in state.exclusions if each.restricts):
            values = np.asarray(self.everyone.sources[name])
            kept = np.delete(values, state.dropped_rows)
            for sign, limit, beyond in (
                (">=", kept.min(), values < kept.min()),
                ("<=", kept.max(), values > kept.max()),
            ):
                if any(beyond[each.row] for each in state.exclusions if each.restricts == name):
                    conditions.append(
                        f"{self.dialect.column(self.inputs.key(name))} {sign} {self.dialect.literal(limit)}"
                    )
                    outside |= beyond
        return conditions, outside

    def _comment(self, text: str) -> None:
        self.lines += [
            f"# {line}" for line in textwrap.wrap("".join(each if each.isprintable() else " " for each in text), 100)
        ]

    def _new_column(self, meaning: object, wanted: str, code: str) -> str:
        if meaning not in self._named:
            name = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")[:30]
            name = name if is_plain(name) else f"v_{name}"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._named[meaning] = name
            self.lines.append(f"{self.dialect.column(name)} {self.dialect.gets} {code}")
        return self._named[meaning]

    def formula(self) -> str:
        model = self.fit.model
        response = self._variable(model.response)
        if self._all_agree_on_the_coding():
            terms = [":".join(map(self._variable, term.variables)) for term in model.terms]
        else:
            self._comment("One column for each coefficient, since packages differ in how they would code this model")
            columns = (self.fit.columns[each] for each in self.fit.estimated)
            terms = [":".join(self._part(*part) for part in column.parts) for column in columns if column.parts]
        return f"{response} ~ {' + '.join(['0'] * (not model.intercept) + terms) or '1'}"

    def _all_agree_on_the_coding(self) -> bool:
        model, values = self.fit.model, self.everyone.values
        present = {frozenset(term.variables) for term in model.terms} | {frozenset[Variable]()}
        factors = [variable for variable in model.predictors if isinstance(values[variable], Factor)]
        margins = all(term - {factor} in present for term in present for factor in factors)
        one_column = all(np.ndim(np.asarray(values[each])) == 1 for each in model.predictors if each not in factors)
        return margins and one_column and not self.fit.aliased and (model.intercept or not factors)

    def _variable(self, variable: Variable) -> str:
        source, dialect = variable.sources[0], self.dialect
        bare = is_plain(source) and self.inputs.key(source) == source
        if isinstance(self.everyone.values[variable], Factor):
            code = dialect.factor(*self._levels(variable))
            uses = sum(source in each.sources for each in (self.fit.model.response, *self.fit.model.predictors))
            if bare and uses == 1 and (variable.is_column or variable.function == "C") and variable not in self._named:
                self._named[variable] = source  # nothing else needs the column as it was
                self.lines.append(f"{dialect.column(source)} {dialect.gets} {code}")
            return self._new_column(variable, variable.name, code)
        dtype = self.inputs.table[self.inputs.key(source)].dtype
        if bare and isinstance(dtype, np.dtype) and dtype.kind in "if" and dtype.itemsize == 8:
            if variable.is_column:
                return source
            if variable.function in _INLINE:
                return f"{dialect.functions}{variable.function}({source})"
        return self._new_column(variable, variable.name, self._number(variable.tree))

    def _part(self, variable: Variable, which: int | None) -> str:
        if which is None:
            return self._variable(variable)
        if isinstance(factor := self.everyone.values[variable], Factor):
            code, levels = self._levels(variable)
            indicator = self.dialect.as_number(f"({code} == {self.dialect.literal(levels[which])})")
            return self._new_column((variable, which), f"{variable.name} {factor.levels[which]}", indicator)
        call = next(
            node for node in ast.walk(variable.tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "poly"
        )
        x, name = (
            self._number([*call.args, *(each.value for each in call.keywords if each.arg == "x")][0]),
            f"{variable.sources[0]} poly {which + 1}",
        )
        if not (constants := self.everyone.constants.get(ast.dump(call))):
            return self._new_column((variable, which), name, f"{x} {self.dialect.operators[ast.Pow]} {which + 1}")
        earlier = [
            "0",
            f"(1 / {constants[0]!r})",
            *(self.dialect.column(self._part(variable, each)) for each in range(which)),
        ]
        norm, centre, next_norm = constants[2 * which : 2 * which + 3]
        code = f"(({x} - {centre!r}) * {earlier[-1]} - {norm!r} * {earlier[-2]}) / {next_norm!r}"
        return self._new_column((variable, which), name, code)

    def _levels(self, variable: Variable) -> tuple[str, list[object]]:
        """A factor's values, and its levels in the same form, with the reference first."""
        factor, node = self.everyone.values[variable], variable.tree
        assert isinstance(factor, Factor)
        while isinstance(node, ast.Call) and ast.unparse(node.func) in ("C", "I"):
            node = [*node.args, *(each.value for each in node.keywords if each.arg == "x")][0]
        if isinstance(node, ast.Compare | ast.BoolOp) or (isinstance(node, ast.Name) and self._is_truth(node.id)):
            return self._truth(node), [level == "True" for level in factor.levels]
        if not isinstance(node, ast.Name):
            raise ModelError(
                f"To get code for {variable.name}, work out what is inside it as a column of the table first."
            )
        return self._named_levels(node.id, factor.levels)

    def _named_levels(self, name: str, levels: tuple[str, ...]) -> tuple[str, list[object]]:
        column = self.dialect.column(key := self.inputs.key(name))
        found = {level_name(value): value for value in self.inputs.table[key].dropna().unique().tolist()}
        if all(isinstance(value, int | float | np.number) for value in found.values()):
            return column, [found.get(level, np.inf) for level in levels]
        return self.dialect.as_text(column), [str(found.get(level, level)) for level in levels]

    def _is_truth(self, name: str) -> bool:
        return isinstance(values := self.everyone.sources[name], Factor) and set(values.levels) <= set(TRUTH_LEVELS)

    def _truth(self, node: ast.expr) -> str:
        operators = self.dialect.operators
        match node:
            case ast.Name(id=name) if self._is_truth(name):
                return self.dialect.as_truth(self.dialect.column(self.inputs.key(name)))
            case ast.BoolOp(op=operator, values=values):
                return f"({f' {operators[type(operator)]} '.join(map(self._truth, values))})"
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                for side, other in ((left, right), (right, left)):
                    if (
                        isinstance(side, ast.Name)
                        and isinstance(other, ast.Constant)
                        and isinstance(self.everyone.sources[side.id], Factor)
                        and isinstance(operator, ast.Eq | ast.NotEq)
                    ):
                        code, [level] = (
                            (self._truth(side), [str(other.value) == "True"])
                            if self._is_truth(side.id)
                            else self._named_levels(side.id, (level_name(other.value),))
                        )
                        return f"({code} {operators[type(operator)]} {self.dialect.literal(level)})"
                return f"({self._number(left)} {operators[type(operator)]} {self._number(right)})"
        return f"({self._number(node)} != 0)"

    def _number(self, node: ast.expr) -> str:
        dialect = self.dialect
        match node:
            case ast.Constant(value=int() | float() as value):
                return dialect.literal(float(value))
            case ast.Name(id=name) if not self._is_truth(name):
                column, dtype = dialect.column(key := self.inputs.key(name)), self.inputs.table[key].dtype
                return column if dtype == np.float64 else dialect.as_number(column)  # whole numbers can overflow
            case ast.UnaryOp(op=operator, operand=operand):
                return f"({'-' * isinstance(operator, ast.USub)}{self._number(operand)})"
            case ast.BinOp(left=left, op=operator, right=right):
                return f"({self._number(left)} {dialect.operators[type(operator)]} {self._number(right)})"
            case ast.Call(func=ast.Name(id=function), args=[inner, *_]):
                if function in ("center", "scale"):
                    mean, spread = self.everyone.constants[ast.dump(node)]
                    centred = f"({self._number(inner)} - {float(mean)!r})"
                    return centred if function == "center" else f"({centred} / {float(spread)!r})"
                return (
                    f"{dialect.functions}{function}({self._number(inner)})"
                    if function in _INLINE
                    else self._number(inner)
                )
        return dialect.as_number(self._truth(node))
