"""From an empty site to person ids in Chromium, by keyboard, doing what the pages say and running their commands.

Each page is checked for accessibility on the way, and the journey fails if it leaves out a page of the site.
"""

import shlex
import subprocess
import sys
from datetime import date

from playwright.sync_api import expect

from tests.live import ROOT, encoder, running_site, safety_code, site_environment
from tests.pprl_site import access_table as table
from tests.pprl_site.browsing import Visitor
from tests.projects.signing_in import code
from tests.world import PASSWORD


class Person(Visitor):
    def __init__(self, browser, checked, folder, link, name):
        super().__init__(browser, checked)
        self.browser, self.folder, self.email = browser, folder / name, f"{name}@example.org"
        self.folder.mkdir()
        self.page.on("filechooser", lambda chooser: None)  # listening takes a moment to start, and a key press does not
        self.page.goto(link)
        self.look(name)
        if self.page.get_by_label("Email").is_enabled():
            self.fill({"Email": self.email})
        self.fill({"Your name": name.title(), "Password": PASSWORD, "Password again": PASSWORD})
        self.press("Create account")

    def pass_link_to(self, name):
        return Person(self.browser, self.checked, self.folder.parent, self.page.locator("code").inner_text(), name)

    def download(self, name):
        with self.page.expect_download() as download:
            self.activate(name)
        download.value.save_as(self.folder / download.value.suggested_filename)

    def run(self, command, *more, data=""):
        shown = shlex.split(self.page.locator("code", has_text=f"veilmatch-encoder {command}").first.inner_text())
        return encoder(self.folder, *(data if word == "YOUR-DATA.csv" else word for word in shown[1:]), *more)

    def choose(self, path):
        self.reach(self.page.locator("input[type=file]"))
        with self.page.expect_file_chooser() as chooser:
            self.page.keyboard.press("Space")
        chooser.value.set_files(self.folder / path)
        expect(self.page.locator("input[type=file]:valid")).to_be_attached()

    def send(self, path, button):
        self.choose(path)
        with self.page.expect_navigation():
            self.submit(button)

    def submit(self, button):
        self.reach(self.page.get_by_role("button", name=button, exact=True))
        self.page.keyboard.press("Enter")


def test_the_checks_find_what_is_wrong(browser):
    visitor = Visitor(browser, set())
    tiny = '<button style="display: block; height: 9px; padding: 0; outline: none">b</button>'
    visitor.page.goto(f'data:text/html,<input><a href="a" tabindex="-1">a</a>{tiny * 2}')
    assert {"label", "target-size"} <= {violation.partition(":")[0] for violation in visitor.violations()}
    assert [control[:2] for control in visitor.unreached()] == ["<a", "<b", "<b"]


def test_newcomers_get_from_an_empty_site_to_person_ids_and_every_page_is_accessible(browser, tmp_path, people_files):
    checked = set()
    with running_site(tmp_path) as site:
        corin = Person(browser, checked, tmp_path, site.first_link, "corin")
        files = dict(zip(custodians := create(corin), people_files, strict=False))
        revel = invite_reviewer(corin)
        set_up(corin, files)
        agree(*custodians)
        for custodian, file in files.items():
            upload(custodian, file)
        link(corin)

        person_ids = [take_results(custodian, file) for custodian, file in files.items()]
        assert [len(ids) for ids in person_ids] == [120, 100]
        assert len(person_ids[0] & person_ids[1]) > 40
        revel.press("Tasks")
        revel.see("Run 1 has finished")

        compare_with_a_second_run(corin, custodians[1], people_files[2])
        for role, person in (("coordinator", corin), ("custodian", custodians[0]), ("reviewer", revel)):
            person.press("Tasks")
            # Pages outside the project are the same for everyone.
            same = {name for name, taken in table.routes() if name in checked and "project_id" not in taken}
            person.explore(role, table.NOT_PAGES | same)
        use_an_account(revel, site)
    pages = {name for name in table.PAGES if table.rules(name).get("GET")}
    assert pages - checked - table.OWN_JOURNEY - table.NOT_PAGES == set()


def create(corin):
    corin.look("empty")
    corin.press("Create a project")
    corin.look("templates")
    corin.press("Minimal")
    corin.fill({"Project name": "Falls after discharge", "Most people in any one file": "1000"})
    corin.tick("Street address")
    corin.look("form")
    corin.press("Create project")
    corin.look("new")
    custodians = []
    for organisation, name in (("Northfield Hospital", "nadia"), ("Southmoor Ambulance Service", "sven")):
        corin.press("Tasks", "Add a custodian")
        corin.fill(
            {"Organisation": organisation, "Email of the person who will encode its file": f"{name}@example.org"}
        )
        corin.look()
        corin.press("Add custodian")
        corin.look("link")
        custodians.append(corin.pass_link_to(name))
    return custodians


def invite_reviewer(corin):
    corin.press("People", "Invite a person")
    corin.fill({"Email": "sven@example.org"})
    corin.tick("Reviewer")
    corin.press("Make the link")
    corin.see("only one role")
    corin.look("refused")
    corin.fill({"Email": "revel@example.org"})
    corin.press("Make the link")  # the role is still chosen
    return corin.pass_link_to("revel")


def set_up(corin, files):
    for custodian, file in files.items():
        custodian.press("Tasks", "Make your profile")
        custodian.look("none")
        custodian.download("Download the project pack")
        custodian.run("profile", data=file)
        custodian.send("profile.json", "Send the profile")
    corin.press("Schema", "Make a forecast")
    corin.see("These people are invented")  # without reloading
    corin.page.wait_for_load_state()
    corin.look()
    corin.press("Tasks", "Fill in the set-up")
    corin.fill({"Purpose": "Who falls again.", "Legal basis": "Public task.", "Ethics reference": "REC 41"})
    corin.fill({"End date": f"0101{date.today().year + 2}"})
    corin.look()
    corin.press("Save the set-up")
    for custodian in files:
        custodian.press("Tasks", "Read and sign off")
        custodian.look("unsigned")
        custodian.tick("I have read this version")
        custodian.press(custodian.page.get_by_role("button", name="Sign off version").inner_text())


def agree(nadia, sven):
    for custodian in (nadia, sven):  # both start before either has replied, so that neither holds every card
        custodian.press("Tasks")
        custodian.look("your-turn")
        custodian.press("Make your key file")
        custodian.look("card")
        custodian.download("Download the project pack")
        custodian.run("agree")
    for custodian in (nadia, sven):
        custodian.send("reply.json", "Send the reply")
    sven.see("Draw the secret")
    sven.download("Download the project pack")
    sven.run("agree")
    sven.send("reply.json", "Send the reply")

    codes = []
    for custodian in (nadia, sven):
        custodian.press("Tasks", "Compare the safety code")
        custodian.look("code")
        custodian.download("Download the project pack")
        codes.append(safety_code(custodian.run("agree")))
    for custodian, heard in zip((nadia, sven), reversed(codes), strict=True):
        custodian.run("confirm", "--code", heard)
        custodian.send("reply.json", "Send the reply")
        custodian.see("The site has your confirmation")


def upload(custodian, file):
    custodian.press("Tasks", "Encode and upload")
    custodian.download("Download the project pack")
    custodian.run("encode", data=file)

    chooser = custodian.page.get_by_label("Upload file")
    chooser.set_input_files(file)  # by mistake: the browser must keep it from leaving
    expect(chooser).to_have_js_property("validationMessage", chooser.get_attribute("data-warning"))

    (custodian.folder / "part").write_bytes((custodian.folder / "encoded.upload").read_bytes()[:-100])
    custodian.choose("part")
    custodian.submit("Upload")
    custodian.see("cut off")
    custodian.look("refused")
    custodian.send("encoded.upload", "Upload")
    custodian.see("passed every check")
    custodian.look("receipt")


def link(corin):
    corin.press("Tasks")
    # Holds the page still while it is checked, however soon the run ends.
    corin.page.route("**/progress/", lambda route: route.fulfill(status=204))
    corin.press("Start a run")
    corin.look("under-way")
    corin.page.unroute("**/progress/")
    corin.see("Estimated precision")  # without reloading
    corin.page.wait_for_load_state()
    corin.look("summary")
    corin.page.goto(f"{corin.page.url}cancel/")
    corin.look()
    corin.press("Cancel run 1")
    corin.see("has already ended")


def take_results(custodian, file):
    custodian.press("Tasks", "Get your results")
    custodian.look("results")
    custodian.download("Download your results")
    custodian.run("results", data=file)
    return {row.split(",")[1] for row in (custodian.folder / "person-ids.csv").read_text("utf-8-sig").splitlines()[1:]}


def compare_with_a_second_run(corin, custodian, file):
    custodian.press("Upload")
    custodian.download("Download the project pack")
    custodian.download("Download your manifest")
    custodian.run("encode", "--accept-changes", data=file)
    custodian.send("update.upload", "Upload")
    corin.press("Tasks", "Start a run")
    corin.see("Estimated precision")
    corin.page.wait_for_load_state()
    corin.press("Runs", "Compare two runs")
    expect(corin.page.get_by_role("row", name="Southmoor").first).to_contain_text("−20")


def use_an_account(person, site):
    person.page.goto(f"{site.url}/account/confirm/")
    person.look()
    person.fill({"Password": PASSWORD})
    person.press("Confirm", "Revel", "Turn on")
    person.look()
    secret = person.page.locator("code").inner_text()
    person.page.get_by_role("textbox").fill(code(secret))
    person.press("Turn on")
    person.look("shown")
    recovery_code = person.page.locator("code").inner_text().split()[0]
    for path in ("confirm/code", "recovery-codes/new", "two-factor/off", "sign-out"):
        person.page.goto(f"{site.url}/account/{path}/")
        person.look()
    person.press("Sign out")
    for path in ("account/inactive", "account/reset", "account/reset/sent", "join/spent", "account/sign-in"):
        person.page.goto(f"{site.url}/{path}/")
        person.look("signed-out")

    reset = [sys.executable, ROOT / "manage.py", "account", "reset-password", person.email]
    environment = site_environment(site.data.parent, VEILMATCH_URL=site.url)
    person.page.goto(subprocess.run(reset, env=environment, check=True, capture_output=True, text=True).stdout.strip())
    person.look()
    for box in person.page.locator("input[type=password]").all():
        box.fill(PASSWORD[::-1])
    person.press("Set the password")
    person.look()
    person.press("Sign in")
    person.fill({"Email": person.email, "Password": PASSWORD[::-1]})
    person.press("Sign in")
    person.look()
    person.page.get_by_role("textbox").fill(recovery_code)
    person.press("Sign in")
    person.see("Falls after discharge")
    person.page.goto(f"{site.url}/nowhere/")
    person.look()
