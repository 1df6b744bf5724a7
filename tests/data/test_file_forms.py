"""Files as R, Stata, Minitab and spreadsheets write them, and the code that must reproduce a fit to each."""

import http.server
import io
import locale
import shutil
import subprocess
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from helpers import close, random_table

import labkit as lk

TABLE = random_table(5, 14).round(2)[["y", "a", "g"]].set_axis(pd.RangeIndex(1, 15, name="Case"))


def xlsx(rows, merge=(), before=()):
    book = openpyxl.Workbook()
    for line in before:
        book.active.append(line)
    page = book.create_sheet()
    for row in rows:
        page.append(row)
    for cells in merge:
        page.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


def lines_of(table):
    return [list(table.columns), *table.to_numpy().tolist()]


WRITERS = [
    "write.table(d, f)",
    "write.table(d, f, quote = FALSE)",
    "write.table(d, f, row.names = FALSE)",
    "write.table(d, f, sep = '\\t')",
    "write.table(d, f, sep = '\\t', col.names = NA)",
    "write.table(d, f, sep = ',')",
    "write.table(d, f, sep = ';', dec = ',')",
    "write.table(d, f, dec = ',', eol = '\\r\\n')",
    "write.csv(d, f)",
    "write.csv2(d, f, row.names = FALSE)",
    "capture.output(print(d), file = f)",
    "foreign::write.dta(transform(d, g = factor(g)), f)",
]


def test_what_r_writes(r, tmp_path):
    script = "d <- data[c(9:14, 1:7), ]; d$g[3] <- NA\n"
    script += "".join(f"f <- 'file{place}'; {writer}\n" for place, writer in enumerate(WRITERS))
    script += """write.table(d["y"], "one"); write.table(d, "bare", col.names = FALSE)
        d$g[1:2] <- c('6" tall, it\\'s #1', "NA"); write.table(d, "odd"); write.table(d, "odd.csv", sep = ",")"""
    want = r(script + "; d <- read.csv('file8'); emit(coef(lm(y ~ a + g, d)))", TABLE)[0]
    for place, writer in enumerate(WRITERS):
        fit = lk.ols("y ~ .", lk.read_data(tmp_path / f"file{place}"))
        assert fit.n == 12, writer
        close(fit.coefficients().estimate, want)
    assert lk.read_data(b'"cyl" "y"\n"1" "4" 2\n"2" "6" 3\n"3" "rotary" 5\n').cyl.tolist() == ["4", "6", "rotary"]
    assert lk.read_data(tmp_path / "one").y.to_dict() == TABLE.y.drop(8).to_dict()
    assert lk.read_data(tmp_path / "bare", names=["y", "a", "g"]).a.to_dict() == TABLE.a.drop(8).to_dict()
    for name in ("odd", "odd.csv"):
        assert lk.read_data(tmp_path / name).g.fillna("gap").tolist()[:3] == ["6\" tall, it's #1", "NA", "gap"]


@pytest.mark.parametrize(
    "text",
    [
        "# From a book, 1990\n# x, y and a name\nx y name\n1 2.5 'Ann Lee' # checked\n\n 3\t4   Bob\n# the end",
        'x\t\ty\tname\n1\t2.5\t\t"Ann Lee"\n3\t\t4\tBob\n',
        "x y\tname\n1 2.5\t'Ann Lee'\n3 4\tBob\n",
        "# Smith, Jones, 1990\nx,y,name\n1,2.5,Ann Lee\n# checked\n3,4,Bob\n",
        "x\ty\tname\n1\t2.5\tAnn Lee\n3\t4\tBob\n",
        "x    y  name\n1  2,5  'Ann Lee'\n3    4  Bob\n",
    ],
)
def test_text_as_read_table_takes_it(text):
    assert lk.read_data(text.encode()).to_dict("list") == {"x": [1, 3], "y": [2.5, 4], "name": ["Ann Lee", "Bob"]}


def test_aligned_thousands():
    rows = [[1990 + i, 21_340 + 1_117 * i, 8_215 + 433 * i, 54_902 + 2_071 * i] for i in range(12)]
    text = "year cars vans bikes\n" + "".join(
        f"{row[0]}" + "".join(f"{v:>10,}" for v in row[1:]) + "\n" for row in rows
    )
    assert lines_of(lk.read_data(text.encode(), decimal=".")) == [["year", "cars", "vans", "bikes"], *rows]
    with pytest.raises(lk.LabkitError, match="may be 21340"):
        lk.read_data(text.encode())
    assert list(lk.read_data(b"name,y\nPlot 1,5\nPlot 2,7\n").y) == [5, 7]


def test_an_accent_is_one_level_however_it_is_encoded():
    assert lk.read_data("g,y\ncaf\u00e9,1\ncafe\u0301,2\n".encode()).g.nunique() == 1


def test_minitabs_star():
    table = lk.read_data(b"Age\tSex\r\n31\tF\r\n*\tM\r\n45\t*\r\n")
    assert table.isna().to_numpy().tolist() == [[False, False], [True, False], [False, True]]


@pytest.mark.parametrize("text", [b"   12  40.5 a\n   17  52.0 b\n", b"12,north,a\n17,south,b\n"])
def test_a_file_without_names(text):
    with pytest.raises(lk.LabkitError, match=r"give all 3, as in names=\["):
        lk.read_data(text)
    assert lk.read_data(text, names=["x", "y", "g"]).x.tolist() == [12, 17]
    with pytest.raises(lk.LabkitError, match="names= names 2 columns"):
        lk.read_data(text, names=["x", "y"])


NUMBERS = TABLE[["y", "a"]]
FOOTERS = {
    "Min": [["Min", *NUMBERS.min()]],
    "Min and Max": [["Min", *NUMBERS.min()], ["Max", *NUMBERS.max()]],
    "SD": [["SD", *NUMBERS.std().round(2)]],
    "Mittelwert": [["Mittelwert", *NUMBERS.mean().round(2)]],
    "no label": [[None, *NUMBERS.mean()]],
    "one number": [[None, NUMBERS.y.mean(), None]],
    "and one that is not known": [["平均", *NUMBERS.mean().round(3)], ["歪度", 0.4, 0.1]],
}


@pytest.mark.parametrize("labels", [list("pq" * 7), list("abcdefghijklmn"), list(range(1, 15))])
@pytest.mark.parametrize("name", FOOTERS)
def test_a_footer_is_known_by_its_numbers(name, labels):
    rows = [*lines_of(NUMBERS.assign(name=labels)[["name", "y", "a"]]), *FOOTERS[name]]
    for content in (xlsx(rows), pd.DataFrame(rows).to_csv(index=False, header=False).encode()):
        with pytest.raises(lk.LabkitError, match=r"Row 16 is the .* skip_rows=\[16"):
            lk.read_data(content)
        assert len(lk.read_data(content, footer=len(FOOTERS[name]))) == 14


def test_cases_are_seldom_taken_for_a_footer():
    rng, refused = np.random.default_rng(0), 0
    for _ in range(600):
        values = rng.normal(5, rng.choice([0.6, 2, 20]), (rng.integers(5, 40), rng.integers(1, 5)))
        table = (
            pd.DataFrame(values.round(rng.integers(2))).add_prefix("x").assign(g=rng.choice(["p", "q"], len(values)))
        )
        try:
            lk.read_data((table.sort_values("x0") if rng.random() < 0.5 else table).to_csv(index=False).encode())
        except lk.LabkitError:
            refused += 1
    assert refused <= 3
    assert len(lk.read_data(b"x,y\n1.5,2.1\n2.5,4.2\n3.5,1.3\n4.5,1.4\n12,9\n", footer=0)) == 5


DISGUISED = "1-Jan-24|Jan 1, 2024|1. März 2024|2024-01|01/1/2024|1:30|₹150|R$ 1.50|1,50 €|CHF 1.50|-$1|1%|1.5 %"


@pytest.mark.parametrize("spelling", DISGUISED.split("|"))
def test_even_a_few_dates_prices_or_percentages_are_no_factor(spelling):
    table = TABLE.assign(x=[spelling, spelling.replace("1", "2", 1)] * 7)
    for content in (table.to_csv(index=False).encode(), xlsx(lines_of(table))):
        with pytest.raises(lk.LabkitError, match=r"x holds (numbers with a unit|dates)"):
            lk.ols("y ~ x", lk.read_data(content))
        assert lk.ols("y ~ C(x)", lk.read_data(content)).df_resid == 12


@pytest.mark.parametrize(
    "levels", ["10 mg|20 mg", "T1|T2", "18-24|25-34", "Plot 1|Plot 2", "<5%|>5%", "May|June", "1st|2nd"]
)
def test_groups_may_have_digits_in_their_names(levels):
    assert lk.ols("y ~ x", TABLE.assign(x=levels.split("|") * 7)).df_resid == 12


def test_a_workbooks_own_dates_are_no_factor():
    content = xlsx(lines_of(TABLE.assign(x=list(pd.date_range("2024", periods=2).to_pydatetime()) * 7)))
    with pytest.raises(lk.LabkitError, match="x holds dates"):
        lk.ols("y ~ x", lk.read_data(content))


@pytest.fixture(scope="module")
def workbooks(needs, tmp_path_factory):
    """One with notes on its first sheet, a merged title, merged groups and a formula, as Calc saves it."""
    needs(shutil.which("soffice"), "LibreOffice Calc")
    folder = tmp_path_factory.mktemp("workbooks")
    rows = [["Trial 7"], ["g", "x", "y"], ["p", 1.125, 2], [None, 2, "=B4*2"], ["q", 3, 7], [None, 4, "=1/0"]]
    notes = [["Notes"], ["Year", 2020], ["By", "the lab"], ["x", "dose"], ["Plots", 4], ["y", "yield"]]
    (folder / "raw.xlsx").write_bytes(xlsx(rows, ["A1:C1", "A3:A4", "A5:A6"], notes))
    for kind in ("xlsx", "xls", "ods"):
        command = ["soffice", "--headless", f"-env:UserInstallation={(folder / 'calc').as_uri()}", "--convert-to", kind]
        subprocess.run([*command, "--outdir", folder / "saved", folder / "raw.xlsx"], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks(workbooks, kind):
    table = lk.read_data(workbooks / "saved" / f"raw.{kind}")
    assert table.fillna(-1).to_dict("list") == {"g": list("ppqq"), "x": [1.125, 2, 3, 4], "y": [2, 4, 7, -1]}


def test_a_formula_that_was_never_calculated_is_no_gap(workbooks):
    with pytest.raises(lk.LabkitError, match="In row 4 of the sheet 'Sheet1', a formula has no saved value"):
        lk.read_data(workbooks / "raw.xlsx")


def test_workbook_text_beside_decimal_commas():
    content = xlsx([["x", "y"], ["1,5", "1.200"], ["2,25", "3.450"]])
    with pytest.raises(lk.LabkitError, match="may be 1200"):
        lk.read_data(content)
    assert lk.read_data(content, decimal=",").y.tolist() == [1200, 3450]


def test_a_stray_value_in_a_far_corner_is_refused(workbooks):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(workbooks / "saved" / "raw.ods") as real, zipfile.ZipFile(ods := io.BytesIO(), "w") as huge:
        for name in real.namelist():
            huge.writestr(
                name,
                real.read(name).replace(
                    b"<table:table-row ", b'<table:table-row table:number-rows-repeated="9000000" ', 1
                ),
            )
    for each in (content, ods):
        with pytest.raises(lk.LabkitError, match="5,000,000 cells"):
            lk.read_data(each.getvalue())


def test_stata_keeps_its_order_of_levels_and_its_measurements():
    table = TABLE.assign(g=pd.Categorical(TABLE.g, list("rqp")), age=[99, *range(20, 33)])
    table.to_stata(content := io.BytesIO(), write_index=False, version=118, value_labels={"age": {99: "or more"}})
    pd.testing.assert_frame_equal(lk.read_data(content.getvalue()), table)


@pytest.mark.parametrize(
    ("page", "word"), [("cp1250", "Šťastný"), ("gbk", "体重"), ("cp1251", "вес"), ("cp1252", "µg")]
)
def test_the_computers_own_code_page(monkeypatch, page, word):
    monkeypatch.setattr(locale, "getencoding", lambda: page)
    for encoding in (page, "utf-8", "utf-16"):
        assert list(lk.read_data(f"{word},y\n1,2\n".encode(encoding))) == [word, "y"]


def test_a_web_address(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = {"/a.csv?key=secret": b"x,y\n1,2\n", "/page": b"<!DOCTYPE html>\n", "/cut": b"x,y\n1,2"}.get(
                self.path
            )
            self.send_response(404 if self.path == "/lost" else 200)
            self.send_header("Content-Length", {"/huge": 10**9, "/cut": 99}.get(self.path) or len(body or b""))
            self.end_headers()
            self.wfile.write(body or b"")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        table = lk.read_data(f"{root}/a.csv?key=secret")
        assert (table.to_dict("list"), table.attrs["read_from"]) == ({"x": [1], "y": [2]}, {"file": "a.csv"})
        for path, cause in (("lost", "Not Found"), ("page", "web page"), ("huge", "50 MB"), ("cut", "cut short")):
            with pytest.raises(lk.LabkitError, match=cause):
                lk.read_data(f"{root}/{path}")
        server.shutdown()


def test_polars_and_arrow():
    table = TABLE.reset_index(drop=True).assign(a=lambda table: table.a.mask(table.index == 2))
    arrow = pa.Table.from_pandas(table.assign(g=pd.Categorical(table.g)))
    polars = pl.DataFrame(table.to_dict("list")).with_columns(pl.col("g").cast(pl.Enum(list("pqr"))))
    want = smf.ols("y ~ g + a", table).fit()
    for data in (polars, polars.lazy(), arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        close(lk.ols("y ~ g + a", data).coefficients().estimate, want.params)
        close(lk.InfluenceExplorer("y ~ g + a", data).fit.predict(data).estimate, want.predict(table))
    assert lk.explore(polars).analysis.fit.n == 13


SPACED = TABLE.rename(columns={"a": "rain (mm)"})
CSV = SPACED.to_csv(index=False)
# Whether R's plain read.csv must give the fit. Otherwise it may stop, with labkit's message.
FORMS = {
    "plain": (CSV, True),
    "an empty row": (CSV.replace("\n", "\n,,\n", 2), True),
    "n/a among numbers": (CSV.replace(f"\n{TABLE.y[2]},", "\nn/a,"), True),
    "a space after a level": (CSV.replace(",p\n", ",p \n", 1), True),
    "NA in a factor": (CSV.replace(",p\n", ",NA\n", 1), True),
    "a level called NA": (CSV.replace(",p\n", ',"NA"\n'), False),
    "row names": (SPACED.rename_axis("").to_csv(), True),
    "a title": ("Trial 7\n" + CSV, False),
    "a ruled line": (CSV.replace("\n", "\n---,--,-\n", 1), False),
    "decimal commas": (SPACED.to_csv(index=False, sep=";", decimal=","), False),
    "quoted decimal commas": (SPACED.to_csv(index=False, decimal=","), False),
    "tabs": (SPACED.to_csv(index=False, sep="\t"), False),
    "aligned": (SPACED.to_csv(index=False, sep=" "), False),
    "a typeset minus": (CSV.replace("-", "−"), False),
    "UTF-16": (CSV.encode("utf-16"), False),
    "xlsx": (xlsx(lines_of(SPACED)), False),
}


@pytest.mark.parametrize("form", FORMS)
def test_code_gives_the_screens_fit_or_stops(form, r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content, must_work = FORMS[form]
    (tmp_path / "mine").write_bytes(content if isinstance(content, bytes) else content.encode())
    study = lk.Analysis("y ~ `rain (mm)` + g", data := lk.read_data("mine"))
    study.drop(6)
    want = study.fit.coefficients().estimate
    for language in ("labkit", "statsmodels"):  # by following the code's own comment
        exec(study.code(language).replace("# data = ", "data = "), names := {})
        close(np.sort(names["fit"].params if language == "statsmodels" else names["fit"].estimates), np.sort(want))
        with pytest.raises(AssertionError, match="see the first comment"):
            exec(study.code(language), {"data": data.assign(**{"rain (mm)": 2 * data["rain (mm)"]})})
    data.to_csv("table.csv", index=False)
    script = f"""
        run <- function(data) {{\n{study.code("r")}coef(fit) }}
        {study.code("r").splitlines()[1].removeprefix("# ")}
        emit(run(data))
        own <- tryCatch(suppressWarnings(read.csv("mine")), error = function(e) data.frame())
        emit(tryCatch(run(own), error = function(e) -grepl("first comment", conditionMessage(e))))
    """
    by_the_comment, from_the_file = r(script, TABLE)
    close(by_the_comment, want)
    close(from_the_file, [-1] if len(from_the_file) == 1 and not must_work else want)
