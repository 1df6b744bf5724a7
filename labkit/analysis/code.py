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
from labkit.analysis.state import Exclusion, State, labels_by_reason
from labkit.engine.arrays import Bools
from labkit.errors import require_choice
from labkit.formats import listing
from labkit.formula.columns import Factor, is_truth, level_name
from labkit.formula.design import Design
from labkit.formula.evaluation import factor_and_level
from labkit.formula.expression import Variable
from labkit.formula.functions import CASE_BY_CASE, SUMMARIES
from labkit.regression.least_squares import LeastSquares

LANGUAGES = {"labkit": "labkit", "statsmodels": "statsmodels", "r": "R"}
_INLINE = ("log", "log2", "log10", "exp", "sqrt", "abs")
_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "smf.": "import statsmodels.formula.api as smf",
    "lk.": "import labkit as lk",
}


def write_code(
    language: str, inputs: Inputs, everyone: Design, state: State, fit: LeastSquares, then: Mapping[str, str]
) -> str:
    """`then` has further lines for some languages.

    In them {formula}, {candidates} and {weights} are filled in. So are {with_aliased}, a formula that also has the
    columns which least squares cannot estimate, and {x} and {y}, the values of a straight line's two variables.
    """
    require_choice("language", language := language.lower() if isinstance(language, str) else language, LANGUAGES)
    writer = _Writer(R() if language == "r" else Python(), inputs, everyone, fit)
    writer.take_data()
    further = then.get(language, "")
    fitting = {"labkit": _in_labkit, "statsmodels": _in_statsmodels, "r": _in_r}[language]
    formula, weights = fitting(writer, state)
    if further:
        fields = {"formula": formula, "weights": weights, "candidates": writer.dialect.literal(str(everyone.formula))}
        if "{with_aliased}" in further:
            fields["with_aliased"] = writer.formula(with_aliased=True)
        if "{x}" in further:
            fields["x"], fields["y"] = writer.x_and_y()
        writer.lines.append(further.format(**fields))
    body = "\n".join(writer.lines)
    imports = [line for prefix, line in _IMPORTS.items() if re.search(rf"\b{re.escape(prefix)}", body)]
    return "\n".join([*imports, "", body, ""] if imports and language != "r" else [body, ""])


# Each of these writes the lines up to the fit and its check, and returns the formula and the weights as code.


def _in_labkit(writer: "_Writer", state: State) -> tuple[str, str]:
    everyone, fit, text = writer.everyone, writer.fit, writer.dialect.literal
    # mean(), scale() and poly() take their constants from all the cases, so labkit must see them all first.
    drop_later = bool(state.exclusions) and any(everyone.constants.values())
    column = writer.choose_cases(State(()) if drop_later else state)
    formula, weights = text(str(fit.formula)), column and f", weights={text(column)}"
    if fit.p or fit.terms:
        writer.lines.append(f"fit = lk.ols({formula}, used{weights})")
    else:  # ols refuses a model with nothing in it, but a search starts there
        writer.lines.append(f"fit = lk.forward({text(str(everyone.formula))}, used{weights}, max_steps=0).fit")
    if drop_later:
        writer.lines.append(
            f"fit = fit.without({writer.dialect.several(everyone.labels[row] for row in state.dropped_rows)})"
        )
        writer.lines.append("used = used.loc[fit.influence().index]")
    writer.require_fit("fit.n", "fit.statistics().ss_resid", "fit.coefficients().estimate.abs().sum()")
    return formula, weights


def _in_statsmodels(writer: "_Writer", state: State) -> tuple[str, str]:
    column = writer.choose_cases(state)
    writer.make_floats()
    formula, weights = writer.dialect.literal(writer.formula()), column and f", weights={writer.number_column(column)}"
    writer.lines.append(f"fit = smf.{'wls' if weights else 'ols'}({formula}, used{weights}).fit()")
    writer.require_fit("fit.nobs", "fit.ssr", "fit.params.abs().sum()")
    return formula, weights


def _in_r(writer: "_Writer", state: State) -> tuple[str, str]:
    column = writer.choose_cases(state)
    formula, weights = writer.formula(), column and f", weights = {writer.bare(column)}"
    if writer.inputs.read_from:  # where R could not read a column, lm's own message would not say why
        complete = f"sum(complete.cases(used[{writer.dialect.several(writer.fit.formula.sources)}])) == {writer.fit.n}"
        writer.lines.append(writer.dialect.require([complete]))
    writer.lines.append(f"fit <- lm({formula}, data = used{weights})")
    writer.require_fit("nobs(fit)", "deviance(fit)", "sum(abs(coef(fit)))")
    return formula, weights


def verbatim(value: object) -> str:
    """A value as a literal in one of `then`'s lines, where a name's own braces must not be filled in."""
    return repr(value).replace("{", "{{").replace("}", "}}")


class _Writer:
    def __init__(self, dialect: Python, inputs: Inputs, everyone: Design, fit: LeastSquares) -> None:
        self.dialect, self.inputs, self.everyone, self.fit = dialect, inputs, everyone, fit
        self.lines: list[str] = []
        self._taken, self._named = set(map(str, inputs.names)), dict[object, str]()

    def take_data(self) -> None:
        sources, weights = self.everyone.sources, self.inputs.weights
        names = list(dict.fromkeys([*sources, *([weights] if isinstance(weights, str) else [])]))
        texts = [name for name in sources if isinstance(sources[name], Factor)]
        numbers = [name for name in names if name not in texts]
        self.lines += self.dialect.how_to_get_data(self.inputs.read_from)
        self.lines += self.dialect.take_data(names, numbers, texts, bool(self.inputs.read_from))
        self.lines.append(self.dialect.require_table(len(self.inputs.table), names))

    def make_floats(self) -> None:
        """The user's table may have small or nullable integers, which overflow or become factors."""
        numbers = [name for name in self.fit.formula.sources if not isinstance(self.everyone.sources[name], Factor)]
        line = f"used = used.astype(dict.fromkeys({self.dialect.several(numbers)}, float))"
        if numbers and line not in self.lines and not isinstance(self.dialect, R):
            self.lines.append(line)

    def number_column(self, name: str) -> str:
        return self.dialect.as_number(self.dialect.column(name))

    def require_fit(self, n: str, ss_resid: str, size: str) -> None:
        """The code stops unless it has the fit on screen. The sum of the estimates' sizes tells if a unit differs."""
        fit, y = self.fit, self.fit.design.y
        rounding = 1e-14 * float(y @ (y if fit.design.weights is None else fit.design.weights * y))
        total = float(np.nansum(np.abs(fit.estimates)))
        conditions = [
            f"{n} == {fit.n}",
            f"abs({ss_resid} - {fit.ss_resid:.8g}) <= {1e-6 * fit.ss_resid + rounding:.1g}",
            f"abs({size} - {total:.7g}) <= {1e-5 * total + 1e-10 * np.abs(y).max():.1g}",
        ]
        self.lines.append(self.dialect.require(conditions))

    def choose_cases(self, state: State) -> str:
        """Returns the name of the column of weights, if there is one."""
        dialect, inputs, design = self.dialect, self.inputs, self.everyone
        weights = inputs.weights if isinstance(inputs.weights, str) else ""
        if isinstance(inputs.weights, np.ndarray):
            weights = self._new_column("weights", "weight", dialect.several(inputs.weights).replace("nan", "np.nan"))
        conditions, outside = self._ranges(state)
        self._drop([each for each in state.exclusions if not outside[each.row]])
        if "missing values" in design.left_out:
            self._comment("Every candidate model uses the same complete cases")
            gappy = {str(name) for name, column in inputs.table.items() if column.hasnans}
            for name, values in design.sources.items():
                if isinstance(dialect, R) and isinstance(values, Factor) and name in gappy:
                    column = dialect.column(name)
                    self.lines.append(f'{column}[{column} %in% ""] <- NA')  # read.csv keeps a blank as text
            self.lines.append(dialect.drop_missing(filter(None, [*design.formula.sources, weights])))
        if "weight 0" in design.left_out:
            self.lines.append(dialect.keep(f"{dialect.column(weights)} > 0"))
        self.lines += map(dialect.keep, conditions)
        return weights

    def _drop(self, exclusions: list[Exclusion]) -> None:
        """This comes before any other row goes, so that a position is that of the table as it was given."""
        for reason, names in labels_by_reason(exclusions, self.everyone.labels).items():
            self._comment(f"Without {listing(names)}: {reason}" if reason else f"Without {listing(names)}")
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
            low, high = kept.min(), kept.max()
            for sign, limit, beyond in ((">=", low, values < low), ("<=", high, values > high)):
                if any(beyond[each.row] for each in state.exclusions if each.restricts == name):
                    conditions.append(f"{self.dialect.column(name)} {sign} {self.dialect.literal(limit)}")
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

    def formula(self, with_aliased: bool = False) -> str:
        model = self.fit.formula
        response = self._variable(model.response)
        if self._all_agree_on_the_coding():
            terms = [":".join(map(self._variable, term.variables)) for term in model.terms]
        else:
            if not with_aliased:
                self._comment("One column for each coefficient, since packages differ in how they would code this")
            columns = self.fit.columns if with_aliased else [self.fit.columns[each] for each in self.fit.estimated]
            terms = [":".join(self._part(*part) for part in column.parts) for column in columns if column.parts]
        if model.intercept:
            return f"{response} ~ {' + '.join(terms) or '1'}"
        if not terms and not isinstance(self.dialect, R):  # statsmodels needs a column, and one of zeros fits nothing
            terms = [self._new_column("nothing", "nothing", "0.0")]
        return f"{response} ~ {' + '.join(['0', *terms])}"

    def x_and_y(self) -> tuple[str, str]:
        self.make_floats()
        factors = [
            self._number(variable.tree) if which is None else self.dialect.column(self._part(variable, which))
            for variable, which in self.fit.columns[1].parts
        ]
        return " * ".join(factors), self._number(self.fit.formula.response.tree)

    def _all_agree_on_the_coding(self) -> bool:
        model, values = self.fit.formula, self.everyone.values
        present = {frozenset(term.variables) for term in model.terms} | {frozenset[Variable]()}
        factors = [variable for variable in model.predictors if isinstance(values[variable], Factor)]
        margins = all(term - {factor} in present for term in present for factor in factors)
        one_column = all(np.ndim(np.asarray(values[each])) == 1 for each in model.predictors if each not in factors)
        return margins and one_column and not self.fit.aliased and (model.intercept or not factors)

    def _variable(self, variable: Variable) -> str:
        source, dialect = variable.sources[0], self.dialect
        bare = is_plain(source)
        if isinstance(self.everyone.values[variable], Factor):
            code = dialect.factor(*self._levels(variable))
            uses = sum(source in each.sources for each in (self.fit.formula.response, *self.fit.formula.predictors))
            if bare and uses == 1 and (variable.is_column or variable.function == "C") and variable not in self._named:
                self._named[variable] = source  # nothing else needs the column as it was
                self.lines.append(f"{dialect.column(source)} {dialect.gets} {code}")
            return self._new_column(variable, variable.name, code)
        if bare and not isinstance(self.everyone.sources[source], Factor):
            if variable.is_column:
                return source
            if variable.function in _INLINE:
                return dialect.call(variable.function, source)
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
        x = self._number(call.args[0])
        name = f"{variable.sources[0]} poly {which + 1}"
        if not (constants := self.everyone.constants.get(ast.dump(call))):
            return self._new_column((variable, which), name, f"{x} {self.dialect.operators[ast.Pow]} {which + 1}")
        earlier = ["0", f"(1 / {constants[0]!r})"]
        earlier += [self.dialect.column(self._part(variable, each)) for each in range(which)]
        norm, centre, next_norm = constants[2 * which : 2 * which + 3]
        code = f"(({x} - {centre!r}) * {earlier[-1]} - {norm!r} * {earlier[-2]}) / {next_norm!r}"
        return self._new_column((variable, which), name, code)

    def _levels(self, variable: Variable) -> tuple[str, list[object]]:
        """A factor's values, and its levels in the same form, with the reference first."""
        factor, node = self.everyone.values[variable], variable.tree
        assert isinstance(factor, Factor)
        while isinstance(node, ast.Call) and ast.unparse(node.func) in ("C", "I"):
            node = node.args[0]
        is_test = isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)
        if is_test or (isinstance(node, ast.Name) and self._is_truth(node.id)):
            return self._truth(node), [level == "True" for level in factor.levels]
        if not isinstance(node, ast.Name):
            return self._number(node), [float(level) for level in factor.levels]
        return self._named_levels(node.id, factor.levels)

    def _named_levels(self, name: str, levels: tuple[str, ...]) -> tuple[str, list[object]]:
        """Levels that are numbers are compared as numbers, since 1 may be stored as 1, 1.0 or "1"."""
        column, source = self.dialect.column(name), self.everyone.sources[name]
        known = source.levels if isinstance(source, Factor) else ()
        if all(re.fullmatch(r"-?\d+(\.\d+)?", level) and level_name(float(level)) == level for level in known):
            numbers = self.dialect.as_numbered_groups(column) if known else column
            return numbers, [float(level) for level in levels]
        return self.dialect.as_text(column), list(levels)

    def _is_truth(self, name: str) -> bool:
        return is_truth(self.everyone.sources[name])

    def _truth(self, node: ast.expr) -> str:
        operators = self.dialect.operators
        match node:
            case ast.Name(id=name) if self._is_truth(name):
                return self.dialect.as_truth(self.dialect.column(name))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return f"({self.dialect.negation}{self._truth(operand)})"
            case ast.Call(func=ast.Name(id="I"), args=[inner]):
                return self._truth(inner)
            case ast.Compare(left=left, ops=[ast.In()], comparators=[ast.List(elts=items)]):
                return f"({' | '.join(self._truth(ast.Compare(left, [ast.Eq()], [item])) for item in items)})"
            case ast.BoolOp(op=operator, values=values):
                return f"({f' {operators[type(operator)]} '.join(map(self._truth, values))})"
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                sign = operators[type(operator)]
                if not (compared := factor_and_level(left, type(operator), right, self.everyone.sources)):
                    return f"({self._number(left)} {sign} {self._number(right)})"
                column, value = compared[0], compared[1].value
                if self._is_truth(column.id):
                    return f"({self._truth(column)} {sign} {self.dialect.literal(str(value) == 'True')})"
                code, [level] = self._named_levels(column.id, (level_name(value),))
                return f"({code} {sign} {self.dialect.literal(level)})"
        return f"({self._number(node)} != 0)"

    def _number(self, node: ast.expr) -> str:
        dialect = self.dialect
        match node:
            case ast.Constant(value=int() | float() as value):
                return dialect.literal(float(value))
            case ast.Name(id=name) if not self._is_truth(name):
                # R's integers overflow. For Python, make_floats has seen to that.
                return self.number_column(name) if isinstance(dialect, R) else dialect.column(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(-{self._number(operand)})"
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._number(operand)
            case ast.BinOp(left=left, op=operator, right=right):
                return f"({self._number(left)} {dialect.operators[type(operator)]} {self._number(right)})"
            case ast.Call(func=ast.Name(id=function), args=[inner, *_] as arguments):
                if function in SUMMARIES:
                    return f"({self.everyone.constants[ast.dump(node)][0]!r})"
                if function in ("center", "scale"):
                    mean, spread = self.everyone.constants[ast.dump(node)]
                    centred = f"({self._number(inner)} - {float(mean)!r})"
                    return centred if function == "center" else f"({centred} / {float(spread)!r})"
                if function in CASE_BY_CASE:
                    return dialect.call(function, *map(self._number, arguments))
                return self._number(inner)
        return dialect.as_number(self._truth(node))
