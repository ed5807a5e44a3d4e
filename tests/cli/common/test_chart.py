from lifectl.common.chart import line_chart


def test_a_chart_fits_its_size_and_has_round_ticks_and_a_legend():
    series = {"hunger": [(0, 0), (730, 9)], "waste\x1b[2J": [(0, 5), (730, 1)]}
    chart = line_chart(series, x_label="turn", size=(60, 15))
    assert len(chart.splitlines()) == 15 and max(map(len, chart.splitlines())) == 60
    assert chart.splitlines()[-2].split() == ["0", "200", "400", "600"]
    assert "hunger" in chart and "\x1b" not in chart


def test_numbers_too_large_for_a_float_are_charted():
    assert "1e400" in line_chart({"": [(0, 0), (10**400, 10**800)]}, size=(80, 20))
