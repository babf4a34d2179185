import re
import shlex

from noticebar.core.settings import load_settings
from noticebar.deliveries.log.explanations import OUTCOMES
from noticebar.outbox.setup import Server, mail_setup
from tests.support.docs import code_blocks
from tests.support.processes import ROOT


def test_the_manuals_settings_set_mail_up():
    (block,) = code_blocks("docs/mail.md", "sh")
    given = dict(word.split("=", 1) for word in shlex.split(block) if word != "export")

    setup = mail_setup(load_settings(given))
    assert setup.server == Server("mail.example.org", 587, "starttls", "noticebar", "p@ssword")
    assert (setup.sender_name, setup.sender) == ("Example", "notices@example.org")


def test_the_manual_lists_every_outcome_that_the_page_explains():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/delivery-log.md").read_text(), re.MULTILINE)

    assert set(re.findall(r"`(\w+)`", " ".join(rows))) == set(OUTCOMES)
