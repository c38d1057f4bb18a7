import io
from collections import Counter
from pathlib import Path

import numpy as np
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
    return samples if isinstance(samples, Counter) else samples.tolist()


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
        (npy(np.array([None])), {}, "cannot be read"),
        ("", {}, "no samples"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(content, options, message):
    with pytest.raises(mm.InvalidArgument, match=message):
        read(content, **options)


def test_a_heading_that_looks_like_data_is_pointed_out():
    given = pd.DataFrame([[36, 37]] * 50).to_csv(index=False)
    assert "line 1 is read as data" in check("--column", 2, given=given).output
