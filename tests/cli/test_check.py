import bz2
import gzip
import io
import lzma
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import montmort as mm
from montmort.cli import main
from montmort.cli.sample_files import reading
from montmort.cli.sample_files.layout import Options

FILES = Path(__file__).with_name("files")
LAW = "OutOfBag(rows=100)"


def check(*arguments, law=LAW, given=None):
    return CliRunner().invoke(main, ["check", *map(str, arguments), "--law", law], input=given)


def read(content, **options):
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    samples = reading.read_samples(stream, Options(**options)).samples
    return samples if isinstance(samples, Counter | list) else samples.tolist()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("bom-crlf.csv", 0, "In 400 samples"),
        ("r-write-csv.csv --column oob", 0, "In 400 samples"),
        ("r-write-csv2.csv --column OOB", 0, "In 400 samples"),
        ("r-table.csv --counts Freq", 0, "In 5,000 samples"),
        ("r-table.csv --column Var1 --counts Freq --alpha 1e-12", 0, "at most 1e-12"),
        ("r-write-csv2.csv --column frac", 1, "0.37 is impossible"),
        ("r-write-csv.csv", 2, "the columns are 'oob', 'frac'"),
        ("r-missing.csv", 2, "line 4: the value 'NA' is missing"),
        ("bom-crlf.csv --alpha 2", 2, "alpha must be"),
        ("bom-crlf.csv --encoding nonsense", 2, "unknown encoding"),
        ("absent.csv", 2, "No such file"),
    ],
)
def test_files_from_r_and_spreadsheets(arguments, status, message):
    name, *rest = arguments.split()
    result = check(FILES / name, *rest)
    assert result.exit_code == status
    assert message in result.output


def test_standard_input_and_a_plot_of_a_failure(tmp_path):
    given = (FILES / "bom-crlf.csv").read_bytes()
    assert check(given=given).exit_code == 0
    result = check("-", "--plot", tmp_path / "a.png", law="OutOfBag(rows=120)", given=given)
    assert result.exit_code == 1
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_heading_stays_text():
    result = check(given="\x1b[31m[red]$x\n" + "36\n37\n")
    assert r"\x1b[31m[red]$x" in result.output


@pytest.mark.parametrize(
    "content",
    [
        "40\n36\n100000",
        "oob\r40\r36\r1e+05\r",
        "# made by savetxt\n4.0e+01\n3.6e+01\n1.0e+05\n",
        "Rows left out, 2027\n\noob\n\n 40 \n36\n  \n100000\n",
        '"","x"\n"1",40\n"2",36\n"3",1e+05\n',
        '"x"\n"1" 40\n"2" 36\n"3" 1e+05\n',
        'x,""\n40,1\n36,2\n100000,3\n',
        "sep=;\nTitle;;\nname;oob;\na;40,0;\n;;\nb;36;\nc;100.000,0;\n",
        'note\toob\n"two\nlines"\t40\n\t36\nc\t100000\n',
        pd.Series([40, 36, 100000]).to_csv(),
        pd.DataFrame({"oob": [40.0, 36.0, 1e5]}).to_csv(sep="|"),
        npy(np.array([40, 36, 100000])),
        npy(np.array([[40.0], [36], [100000]])),
    ],
)
@pytest.mark.parametrize("batch", [1, 1000])
def test_every_form_gives_the_same_values(content, batch, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH", batch)
    assert read(content) == [40, 36, 100000]


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("Title\noob\n40\n", {"column": "OOB"}, [40]),
        ("0\n40\n36\n", {"column": "0"}, [40, 36]),
        ("1,40\n2,36\n", {"column": "2"}, [40, 36]),
        ("frac\n0,29\n1,5\n", {"column": "frac"}, [0.29, 1.5]),
        ("0,29\n1,5\n", {"separator": ";"}, [0.29, 1.5]),
        ("x\n1\t40\n2\t36\n", {"column": "x"}, [40, 36]),
        ("\ufeff40\n36\n", {"encoding": "utf-8"}, [40, 36]),
        ("x\nTRUE\nFALSE\n", {}, [1, 0]),
        ("x\n40\n".encode("utf-16"), {"encoding": "utf-16"}, [40]),
        ('x,n\n4,"1,200"\n5,3\n4,1\n', {"counts": "n", "decimal": "."}, {4: 1201, 5: 3}),
        ("     12 40\n      3 36\n", {"counts": "1"}, {40: 12, 36: 3}),
        (pd.Series([4, 4, 5]).value_counts().to_csv(), {"counts": "count"}, {4: 2, 5: 1}),
        (npy(np.array([[4, 2], [5, 1]])), {"counts": "2"}, {4: 2, 5: 1}),
    ],
)
def test_options_settle_the_rest(content, options, values):
    assert read(content, **options) == values


@pytest.mark.parametrize(
    "values", [[2**53 + 1, 0.5], [2**63 + 1, -1], [2**64 - 1, 0], [10**30 + 1]]
)
@pytest.mark.parametrize("batch", [1, 1000])
def test_large_integers_stay_exact(values, batch, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH", batch)
    assert read("\n".join(map(str, values))) == values


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("NA\n1\n", {}, "line 1: the value 'NA' is missing"),
        ("x\nnan\n1\n", {}, "line 2: the value 'nan' is missing"),
        ('x\n1\n""\n2\n', {}, "line 3: the value '' is missing"),
        ("day,x\nMon,\nTue,5\nWed,6\n", {}, "line 2: a value is missing"),
        ("x\nabc\n1\n", {}, "line 2: 'abc' is not a number"),
        ("id,x\n1,\n2,5\n3,6\n", {"column": "x"}, "line 2: the value '' is missing"),
        ("x\n" + "1\n\n" * 40_000 + "1_0\n", {}, "line 80002: the value '1_0' is not a number"),
        ("a,x\n1,2\n1,2,3\n1,2\n1,2\n", {"column": "x"}, "line 3: there are 3 cells"),
        ('a,x\n1,2\n1,2\n1,2\n1,2\n"1,2\n', {"column": "x"}, "line 6"),
        ("x;n\n4;1.200\n", {"counts": "n"}, "line 2: '1.200' .* --decimal"),
        ("x,n\n4,0.5\n", {"counts": "n"}, "line 2: a count must be"),
        ("frac\n0,29\n1,5\n", {}, "decimal commas"),
        ("a,A\n1,2\n", {"column": "b"}, "no column 'b'"),
        ("x\n40\n".encode("utf-16"), {}, "--encoding"),
        ("x\nKöln\n".encode("cp1252"), {"labels": {"Köln": "Köln"}}, "--encoding"),
        (npy(np.array([None])), {}, "cannot be read"),
        ("", {}, "no samples"),
        ("3 1 4 1 5\n", {}, "line 1 holds all 5 values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(content, options, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        read(content, **options)


def test_a_heading_that_looks_like_data_is_pointed_out():
    given = pd.DataFrame([[36, 37]] * 50).to_csv(index=False)
    assert "line 1 is read as data" in check("--column", 2, given=given).output
    given = pd.Series([36, 37] * 50).to_csv(index=False)
    assert "line 1 is read as data" in check(given=given).output


COIN = 'Categorical({"Heads": 1, "Tails": 1})'


@pytest.mark.parametrize(
    ("arguments", "law", "status", "message"),
    [
        ("numeric-headings.csv --column 2", "Poisson(rate=3)", 1, "the heading of column 3"),
        (
            "packed-bits.txt",
            "DiscreteUniform(n=2)",
            2,
            "line 1: '010011101111000001001000' looks like 24 bits",
        ),
        ("d20-by-date.csv", "DiscreteUniform(n=20)", 1, "possible under DiscreteUniform(n=20) + 1"),
        ("d20-by-date.csv", "DiscreteUniform(n=20) + 1", 0, "In 48 samples"),
        (
            "ragged-columns.csv --column Green",
            "DiscreteUniform(n=3).sum_of(4) - 4",
            0,
            "skipped 7 blank cells",
        ),
        ("tosses-as-words.csv --column 3", COIN, 0, "In 55 samples"),
        ("tosses-as-words.csv", COIN, 0, "In 55 samples"),
        ("tosses-as-words.csv --column 6", COIN, 1, "is impossible"),
        ("uniform-triples.csv --column x", "Uniform(0, 1)", 0, "6 decimal places"),
        ("uniform-triples.csv --column x --precision 0.01", "Uniform(0, 1)", 2, "not a multiple"),
    ],
)
def test_files_as_people_keep_them(arguments, law, status, message):
    name, *rest = arguments.split()
    result = check(FILES / name, *rest, law=law)
    assert message in result.output
    assert result.exit_code == status


def test_a_numeric_heading():
    table = pd.read_csv(FILES / "numeric-headings.csv")
    assert read((FILES / "numeric-headings.csv").read_bytes(), column="2") == table["2"].tolist()
    assert read("100\n40\n36\n", column="100") == read("100\n40\n36\n", header=True) == [40, 36]
    assert read("10,100\n40,100\n36,5\n", column="100") == [100, 5]
    given = "100\n" + (FILES / "bom-crlf.csv").read_text("utf-8").partition("\n")[2]
    assert "if it is a heading, give --header" in check(given=given).output


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("day,x\n" + "a,5\n" * 300 + "Total,1500\n", {}, "line 302: 'Total' marks a summary"),
        ("day;x\n" + "a;5\n" * 30 + ";\nSum:;150\nMean;5\n\n", {}, "line 33: 'Sum:'"),
        ("x\n" + "5\n" * 300 + "1500\n", {}, "1500, is the sum of all the others"),
        (
            "x,n\nHeads,5\nTails,7\nTotal,12\n",
            {"counts": "n", "labels": {"Heads": "Heads"}},
            "line 4: 'Total'",
        ),
        ("day,x\na,1\na,\na,2\nb,3\n", {}, "line 3: the value '' is missing"),
        ("day,x\na,1\nb,\nc,2\nd,3\n", {}, "line 3: the value '' is missing"),
        ("x\nHeads\nNA\n", {"labels": {"Heads": "Heads"}}, "line 3: the value 'NA' is missing"),
        (b"PAR1\0\0", {}, "Parquet"),
        (b"PK\x03\x04\0\0", {}, "cannot be read as an .xlsx"),
        (gzip.compress(b"1\n" * 9999)[:-20], {}, "cannot be read to its end"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_sample_is_named(content, options, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "rownames,x\n1,40\n2,36\n3,100000\n",
        "method,x\nmean,40\nsum,36\nmean,100000\nsum,\n",
        'x,note\n40,"one\ntwo, 2\nthree"\n36,"one\n7\nthree"\n100000,"one\ntwo\nthree"\n',
        *(module.compress(b"x\n40\n36\n100000\n") for module in (gzip, bz2, lzma)),
        gzip.compress(npy(np.array([40, 36, 100000]))),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize("batch", [1, 1000])
def test_more_forms(content, batch, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH", batch)
    assert read(content) == [40, 36, 100000]


@pytest.mark.parametrize("columns", [["note", "x"], ["x", "note"]])
def test_a_long_note_in_every_row(columns):
    table = pd.DataFrame({"x": range(400), "note": "First line,\nthen 2; and\n\na third"})
    assert read(table[columns].to_csv(index=False)) == list(range(400))


def test_labels_in_any_case():
    labels = {"heavy rain": "heavy rain", "Sun": "Sun"}
    assert read("sky\nheavy rain\nSUN \nheavy rain\nfog\n", labels=labels) == [
        "heavy rain",
        "Sun",
        "heavy rain",
        "fog",
    ]


def test_a_workbook():
    book = openpyxl.Workbook()
    for row in [["Rows left out"], [], ["run", "oob"], ["a", 40], ["b", 1.234], [], ["c", 100000]]:
        book.active.append(row)
    other = book.create_sheet("Other")

    def saved():
        book.save(stream := io.BytesIO())
        return stream.getvalue()

    assert read(saved()) == [40, 1.234, 100000]
    other.append([7])
    assert read(saved(), sheet="other") == [7]
    with pytest.raises(mm.InvalidArgument, match="'Sheet', 'Other'; choose one with --sheet"):
        read(saved())


def test_several_columns_must_also_be_independent():
    a, b = np.random.default_rng(0).random((2, 500))
    given = pd.DataFrame({"a": a, "b": b, "c": 1 - a}).to_csv()
    assert check("--column", "a", "--column", "b", law="Uniform(0, 1)", given=given).exit_code == 0
    result = check("--column", "a", "--column", "c", law="Uniform(0, 1)", given=given)
    assert (result.exit_code, "correlation of -1" in result.output) == (1, True)


def test_a_plot_in_a_format_that_needs_tex_is_refused(tmp_path):
    result = check(FILES / "bom-crlf.csv", "--plot", tmp_path / "a.pgf")
    assert (result.exit_code, "must end in one of" in result.output) == (2, True)


@pytest.mark.parametrize("top", ["Tosses,,\n,,\n1", "Tosses,,\n1", ""])
def test_a_table_of_labels_with_no_heading(top):
    content = top + ",a,Cafe\u0301\n2,b,Tea\n"
    assert read(content, labels={"Café": "Café", "Tea": "Tea"}) == ["Café", "Tea"]


def test_a_padded_title_does_not_choose_the_first_column():
    with pytest.raises(mm.InvalidArgument, match="choose the values with --column"):
        read("Rolls,\n,\n1,40\n2,36\n")
