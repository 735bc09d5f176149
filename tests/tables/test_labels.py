import pytest

from gpde_app.errors import GpdeError
from gpde_app.tables.labels import read_labels

CLEAN = "file,frame,expression,AU04,AU12\na/é.mp4,3,happiness,0,1\nb.jpg,,,1,\n"


def labels(folder, text):
    (folder / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    rows = read_labels(folder / "labels.csv")
    return [
        (row.file.relative_to(folder).as_posix(), row.frame, row.expression, row.aus)
        for row in rows
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("AU04", "au4").replace("AU12", "AU 12").replace("file", "File"),
        CLEAN.replace("happiness", "Happy"),
        CLEAN.replace(",1", ",1.0").replace(",3", ",3.0"),
        CLEAN.replace(",", ";").replace(";1", ";1,0"),
        CLEAN.replace(",0,1", ",FALSE,TRUE").replace("1,\n", "yes,NA\n"),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",3,", ",3E+00,"),
        CLEAN.replace("a/", "a\\"),
        "Study 4; pilot, file list\n\n" + CLEAN,
    ],
)
def test_a_spreadsheets_table_matches_the_clean_one(tmp_path, text):
    assert labels(tmp_path, text) == [
        ("a/é.mp4", 3, "happiness", {"AU04": False, "AU12": True}),
        ("b.jpg", 1, None, {"AU04": True}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("happiness", "bored"), "row 2, column expression.*'bored'"),
        ("Title\n\n" + CLEAN.replace(",1,\n", ",3,\n"), "row 5, column AU04.*'3'"),
        (CLEAN.replace(",3,", ",0,"), "row 2, column frame"),
        (CLEAN.replace(",3,", ",1.000,"), "row 2, column frame"),
        (CLEAN.replace(",3,", ",,"), "row 2, column frame.*empty"),
        (CLEAN.replace("b.jpg", ""), "row 3, column file"),
        (CLEAN.replace("b.jpg", "b,c.jpg,,"), "row 3.*more cells"),
        (CLEAN.replace("AU12", "au4"), "two columns for AU04"),
        (CLEAN.replace("file", "video"), "no column named 'file'"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_fault_is_named_by_row_and_column(tmp_path, text, message):
    with pytest.raises(GpdeError, match=message):
        labels(tmp_path, text)
