from acron.core import figures


def test_a_title_may_be_a_file_name_that_is_not_utf8():
    figure, _ = figures.stacked_panels("caf\udce9.dat", "air")
    assert figure.get_suptitle() == r"caf\udce9.dat"
    assert figures.as_png(figure).startswith(b"\x89PNG")
