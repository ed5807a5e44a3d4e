"""A world's page."""

import re

from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.chromium import go_to

CELL = 16
AT_THE_ORIGIN = "x=0&y=0&zoom=4"


def show(page, name, query=AT_THE_ORIGIN):
    go_to(page, f"#/world/{name}?{query}")
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def on_screen(page, x, y):
    """Return the middle of a cell, counted from the one at the middle of the screen."""
    size = page.viewport_size
    return size["width"] / 2 + CELL * x, size["height"] / 2 + CELL * y


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=2)
    page.mouse.up()


def colour_at(page, x, y):
    read = """([x, y]) => {
        const context = document.querySelector(".world canvas").getContext("2d");
        return [...context.getImageData(x, y, 1, 1).data];
    }"""
    return page.evaluate(read, on_screen(page, x, y))


def is_lit(page, x, y):
    return colour_at(page, x, y) != colour_at(page, -15, 9)


def expect_figures(page, generation, population):
    expect(page.locator("#generation")).to_have_text(str(generation))
    expect(page.locator("#population")).to_have_text(str(population))


def picture(client, name):
    return ["".join(".O"[bool(cell)] for cell in row) for row in client.cells(name)]


def test_playing_steps_the_stored_world_as_far_as_was_shown(page, client):
    client.new_world("glider", "glider")
    show(page, "glider")
    page.keyboard.press("Space")
    eventually(lambda: client.show("glider").state["generation"], 120)
    page.keyboard.press("Space")

    def agreed():
        shown = int(page.locator("#generation").inner_text())
        return (
            f"generation={shown}&" in page.url
            and client.show("glider").state["generation"] == shown
        )

    eventually(agreed)
    paused = client.show("glider").state["generation"]
    page.keyboard.press(".")
    eventually(lambda: client.show("glider").state["generation"] == paused + 1)
    client.step("glider", 100)
    expect_figures(page, paused + 101, 5)


def test_a_stroke_shows_before_it_is_sent_and_is_one_edit(page, client):
    client.new("world", "w", empty=True)
    show(page, "w")
    held = []
    page.route(re.compile("/commands$"), lambda route: held.append(route), times=1)
    drag(page, (-2, 0), (2, 0))
    eventually(lambda: is_lit(page, 1, 0) and held)
    assert client.show("w").state["population"] == 0
    held[0].continue_()
    expect_figures(page, 0, 5)
    assert len(list(client.events("w", type="EditFinished"))) == 1

    page.keyboard.press("e")
    page.mouse.click(*on_screen(page, 0, 0))
    expect_figures(page, 0, 4)
    assert picture(client, "w") == ["OO.OO"]
    page.keyboard.press("Control+z")
    expect_figures(page, 0, 5)
    eventually(lambda: is_lit(page, 0, 0))


def test_a_stamp_lands_as_it_was_shown_and_the_keys_alone_can_do_it(page, client):
    client.new("world", "w", empty=True)
    show(page, "w")
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="glider", exact=True)).to_be_visible()
    page.keyboard.type("glider\n")
    expect(page.get_by_role("button", name="Rotate")).to_be_visible()
    page.keyboard.type("rx")
    wanted = ["..O", "O.O", ".OO"]

    def lit():
        return ["".join(".O"[is_lit(page, x, y)] for x in (-1, 0, 1)) for y in (-1, 0, 1)]

    eventually(lambda: lit() == wanted)
    page.keyboard.press("Enter")
    expect_figures(page, 0, 5)
    assert picture(client, "w") == wanted
    page.keyboard.press("Escape")
    eventually(lambda: lit() == wanted)


def test_a_selection_is_identified_counted_copied_pasted_and_exported(page, client):
    client.new_world("w", "glider")
    client.paste("w", "block", (8, 0))
    show(page, "w")
    page.keyboard.press("c")
    expect(page.locator("dialog .tile span")).to_have_text([re.compile("block|glider")] * 2)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Select").click()
    drag(page, (-1, -1), (4, 4))
    page.keyboard.press("i")
    expect(page.locator("dialog")).to_contain_text("xq4_153")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+c")
    expect(page.locator(".toast")).to_have_text("Copied the RLE.")
    page.keyboard.press("Control+v")
    expect(page.get_by_role("button", name="Rotate")).to_be_visible()
    page.mouse.click(*on_screen(page, -6, 0))
    expect_figures(page, 0, 14)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "w-0.rle"
    assert client.new_world("copy", download.value.path()).state["population"] == 14


def test_the_timeline_scrubs_the_link_holds_the_moment_and_it_forks(page, client):
    client.new_world("gun", "gosper-gun")
    client.step("gun", 90)
    show(page, "gun")
    page.get_by_role("slider", name="Timeline").fill("30")
    expect_figures(page, 30, 41)
    page.mouse.move(*on_screen(page, 0, 0))
    page.mouse.wheel(0, 240)
    expect(page).to_have_url(re.compile(r"generation=30&x=0&y=0&zoom=3$"))
    page.reload()
    expect_figures(page, 30, 41)
    expect(page.locator(".readout")).to_contain_text("8:1")
    page.get_by_role("button", name="Fork from here").click()
    page.keyboard.type("branch\n")
    expect(page.get_by_role("heading", name="branch")).to_be_visible()
    assert client.show("branch").state["generation"] == 30


def test_drawing_on_the_past_offers_a_fork(page, client):
    client.new_world("w", "glider")
    version = client.step("w", 8).state["version"]
    show(page, "w", f"generation=4&{AT_THE_ORIGIN}")
    page.keyboard.press("d")
    drag(page, (-20, 8), (-18, 8))
    expect(page.get_by_role("dialog")).to_contain_text("The past cannot be edited.")
    page.keyboard.type("branch\n")
    expect(page.get_by_role("heading", name="branch")).to_be_visible()
    assert (client.show("branch").state["generation"], client.entity("w").version) == (4, version)


def test_single_cells_are_exact_at_2_to_the_60_and_can_be_followed(page, client):
    client.new_world("far", "glider")
    client.step("far", 2**62)
    show(page, "far", f"x={2**60 + 1}&y={2**60 + 1}&zoom=4")
    eventually(lambda: is_lit(page, 0, -1) and is_lit(page, -1, 1) and not is_lit(page, 0, 0))
    page.keyboard.press("d")
    page.mouse.click(*on_screen(page, 0, 0))
    eventually(lambda: picture(client, "far") == [".O.", ".OO", "OOO"])
    client.undo("far")
    page.keyboard.press("f")
    client.step("far", 4000)
    expect(page).to_have_url(re.compile(f"generation={2**62 + 4000}&x={2**60 + 1001}&"))


def test_states_have_their_own_colours(page, client):
    client.new("world", "w", empty=True, rule="B2/S/C3")
    show(page, "w")
    page.mouse.click(*on_screen(page, 0, 0))
    page.get_by_role("radio", name="State 2").check()
    page.mouse.click(*on_screen(page, 1, 0))
    expect_figures(page, 0, 2)
    assert client.cells("w").tolist() == [[1, 2]]
    eventually(lambda: len({tuple(colour_at(page, x, 0)) for x in (0, 1, 3)}) == 3)


def test_on_a_phone_the_controls_fit_and_two_fingers_zoom(open_page, client):
    client.new_world("w", "glider")
    page = open_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    show(page, "w")
    for name in ("Play", "Draw", "Undo", "Fit", "More"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Draw").tap()
    touch = page.context.new_cdp_session(page)
    for type, reach in (("touchStart", 30), ("touchMove", 60), ("touchEnd", None)):
        fingers = [{"x": 180 + side * reach, "y": 320} for side in (-1, 1)] if reach else []
        touch.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": fingers})
    expect(page.locator(".readout")).to_contain_text("32:1")
    assert client.entity("w").version == 1, "the first finger drew nothing"

    page.set_viewport_size({"width": 320, "height": 568})
    tools, camera = (page.locator(each).bounding_box() for each in (".tools", ".camera"))
    assert camera["y"] + camera["height"] <= tools["y"], "neither covers the other"
