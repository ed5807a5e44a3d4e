"""Signing in, the home page, pets, searches, the feed, plug-ins and a lost connection."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.processes import Lifectl, free_port
from tests.web.chromium import go_to
from tests.web.serving import serving


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_link_signs_in_and_leaves_no_token_in_the_address(open_page, server):
    page = open_page(server.url)
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(server.link)
    expect(page.get_by_role("heading", name="Start something")).to_be_visible()
    assert page.url == f"{server.url}/"
    page.reload()
    page.get_by_role("button", name="Fire a glider gun").click()
    expect(page.locator("#population")).to_have_text("36")


def test_a_world_comes_from_the_library_a_soup_text_or_a_dropped_file(page, client):
    def create(name):
        page.get_by_label("Name").fill(name)
        press(page, "Create")
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        go_to(page, "#/")
        return client.show(name).state

    press(page, "New world")
    page.get_by_label("Search the library").fill("r-pentomino")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name")).to_have_value("r-pentomino")
    assert create("a")["population"] == 5

    press(page, "New world")
    page.get_by_role("radio", name="Soup").check()
    page.get_by_label("Size").fill("huge")
    press(page, "Create")
    expect(page.locator("dialog .problem")).to_contain_text("huge")
    page.get_by_label("Size").fill("48x32")
    assert create("b")["width"] == 48

    press(page, "New world")
    page.get_by_role("radio", name="Text").check()
    page.get_by_label("Pattern").fill("x = 3, y = 1\n3o!")
    assert create("c")["population"] == 3

    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["OO\\nOO\\n"], "my block (1).cells"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(page.get_by_label("Name")).to_have_value("my-block-1")
    assert create("d")["population"] == 4


def test_the_library_is_one_tab_stop_and_the_arrows_move_in_it(page):
    press(page, "New world")
    tiles = page.locator(".library .tile")
    expect(tiles.first).to_be_visible()
    page.get_by_label("Search the library").press("Tab")
    page.keyboard.press("ArrowRight")
    expect(tiles.nth(1)).to_be_focused()
    page.keyboard.press("ArrowDown")
    above, below = tiles.nth(1).bounding_box(), page.locator(".tile:focus").bounding_box()
    assert below["x"] == above["x"] and 1 < (below["y"] - above["y"]) / above["height"] < 2
    page.keyboard.press("Tab")
    expect(page.get_by_label("Name")).to_be_focused()


def test_a_pattern_that_is_cut_short_is_warned_of(page):
    press(page, "New world")
    page.get_by_role("radio", name="Text").check()
    page.get_by_label("Pattern").fill("x = 3, y = 1\n2o")
    press(page, "Create")
    expect(page.locator(".toast.warning")).to_contain_text('no closing "!"')
    expect(page.locator("#population")).to_have_text("2")


# Seven tabs are more than a browser has connections.
@pytest.mark.parametrize("others", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_every_tab_sees_what_the_command_line_does(open_page, server, lifectl, others):
    page = open_page()
    tabs = [page.context.new_page() for _ in range(others)]
    for tab in tabs:
        tab.goto(server.url)
        expect(tab.get_by_role("heading", name="Start something")).to_be_visible()
    page.close()  # It held the stream.
    lifectl("pet", "new", "rex")
    for tab in tabs:
        expect(tab.get_by_role("link", name="rex")).to_be_visible()


def test_a_pet_is_cared_for_seen_in_the_past_and_followed_through_a_rename(page, client):
    client.new_pet("rex")
    page.get_by_role("link", name="rex").click()
    press(page, "Feed")
    for key in "cpw":
        page.keyboard.press(key)
    expect(page.locator(".diary")).to_contain_text("hatches")
    expect(page.locator(".stage .creature.basic")).to_be_visible()
    expect(page.get_by_text(f"Version {client.show('rex').state['version']} of")).to_be_visible()

    page.get_by_role("slider", name="Version").fill("1")
    expect(page.locator(".stage .creature.egg")).to_be_visible()
    press(page, "Now")
    expect(page.locator(".stage .creature.basic")).to_be_visible()
    press(page, "Hint")
    expect(page.locator(".advice")).to_contain_text(f"Best now: {client.hint('rex')['action']}")

    client.rename("rex", "max")
    expect(page.get_by_role("heading", name="max")).to_be_visible()
    client.delete("max")
    expect(page.get_by_text("max has been deleted.")).to_be_visible()


def test_a_doomed_pet_is_offered_no_remedy(page, client):
    client.new_pet("rex")
    for _ in range(9):
        ailing = client.act("wait", "rex").state
    assert (ailing["remedy"], ailing["outlook"]) == ("feed", "old_age")
    page.get_by_role("link", name="rex").click()
    expect(page.locator(".care .primary")).to_have_text("Feed")
    expect(page.locator(".advice p")).to_have_text("rex is hungry.")

    doomed = client.act("wait", "rex").state
    assert (doomed["remedy"], doomed["outlook"]) == ("feed", "doomed")
    expect(page.locator(".advice")).to_contain_text("No care can take it to old age any more.")
    expect(page.locator(".care .primary")).to_have_count(0)
    press(page, "Hint")
    expect(page.locator(".advice")).to_contain_text(f"at most {client.hint('rex')['turns']} turns")


def test_a_search_runs_and_an_object_opens_with_its_soup(page, client):
    press(page, "New search")
    page.get_by_label("Soups to start with").fill("20")
    press(page, "Start")
    expect(page.locator(".facts dd").first).to_have_text("20")
    page.get_by_title("block: xs4_33").click()
    expect(page.locator("dialog h2")).to_have_text("Block")
    seed = client.show("search").state["samples"]["xs4_33"][0]
    soup = page.locator("dialog .gallery .tile").first
    expect(soup).to_have_text(f"soup {seed.rpartition('_')[2]}")
    soup.click()
    expect(page.locator("#generation")).to_have_text("0")
    (world,) = client.states("world")
    assert world["digest"] == client.new_world("same", f"soup:{seed}").state["digest"]


def test_the_feed_is_live_and_metadata_stays_text(page, client):
    page.get_by_role("link", name="Feed").click()
    expect(page.get_by_text("Command worker")).to_be_visible()
    client.new_pet("rex", metadata={"note": "<b>bold</b>"})
    page.locator(".record", has_text="rex").click()
    expect(page.locator(".record pre")).to_contain_text("<b>bold</b>")
    assert page.locator(".record b").count() == 0


def test_a_record_links_to_the_past_only_if_it_can_be_shown(page, client):
    client.new_world("w", "glider")
    client.step("w", 4)
    client.new_pet("rex")
    for name, type, text, href in (
        ("w", "StepStarted", "Open w", "#/world/w"),
        ("w", "StepFinished", "Open w at generation 4", "#/world/w?generation=4"),
        ("rex", "Created", "Open rex as it was then", "#/pet/rex?at=1"),
    ):
        go_to(page, f"#/feed?name={name}")
        row = page.locator(".record", has_text=f"{name}{type}")
        row.locator("summary").click()
        expect(row.get_by_role("link")).to_have_text(text)
        expect(row.get_by_role("link")).to_have_attribute("href", href)


def test_a_plug_ins_entity_has_its_state_and_commands(page, client):
    press(page, "New counter")
    page.get_by_label("Amount").fill("2")
    expect(page.get_by_label("Name")).to_have_value("counter")
    press(page, "Create")
    expect(page.locator(".facts dd")).to_have_text("2")
    page.get_by_label("Amount").fill("-1")
    press(page, "Add")
    expect(page.locator(".toast")).to_contain_text("counter only goes up.")
    page.get_by_label("Amount").fill("5")
    press(page, "Add")
    expect(page.locator(".facts dd")).to_have_text("7")


def test_a_lost_connection_is_shown_and_heals_with_no_command_doubled(open_page, lifectl, client):
    fixed, port = Lifectl(lifectl.home, LIFECTL_TOKEN="sesame"), free_port()
    client.new_pet("rex")
    with serving(fixed, port=port) as first:
        page = open_page(first.link)
        page.get_by_role("link", name="rex").click()

        def lose_the_answer(route):
            route.fetch()
            route.abort()

        page.route(re.compile("/commands$"), lose_the_answer, times=1)
        press(page, "Feed")
        expect(page.get_by_text("Version 2 of 2")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("The connection is lost")
    press(page, "Clean")
    client.new_pet("meanwhile")
    with serving(fixed, port=port):
        expect(page.get_by_text("Version 3 of 3")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()
    assert [event["data"].get("care") for event in client.events("rex")] == [None, "feed", "clean"]
