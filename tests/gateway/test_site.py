"""docs/site.md, word for word: a site's services, its nightly backup, and the box's replacement."""

import pytest

from box import manual


def commands(*headings):
    return [block for heading in headings for block in manual(heading, "site")]


@pytest.fixture(scope="module", autouse=True)
def installed(box):
    box.install(box.deb, tpm=box.has_tpm())


def test_a_sensor_enrols_and_the_services_may_renew(box):
    setup = commands("Rules and settings", "The authorities", "The EST server", "A sensor enrols")
    assert "sensor.pem: OK" in box.run("\n".join(setup))
    for key in ("site", "est"):
        box.run(f"""
            systemctl stop mortise-renew@{key}
            systemd-run --wait --pipe --uid mortise-renew \\
              --property StateDirectory=mortise-renew/{key} \\
              --property EnvironmentFile=/etc/mortise/renew-{key}.conf \\
              mortise-renew '$ARGUMENTS' --once --force
            mortise key public {key} | cmp - <(mortise key public {key} --version 2)
            systemctl start mortise-renew@{key}
        """)


def test_the_sensor_renews_with_the_box_that_replaces_a_dead_one(box):
    offline, restore, back_up = commands("Replace the box")
    box.run("\n".join([*commands("A backup every night"), offline]))
    box.run("mkdir .kept; mv mortise_*.deb box.* settings.tar root.pem fleet.key sensor.* .kept")
    box.wipe()
    _, enrol, renew = commands("A sensor enrols")
    steps = [
        "mv .kept/* .; rmdir .kept; cp sensor.pem before.pem",
        restore,
        *commands("The EST server"),
        enrol.partition("openssl req")[0],
        renew,
        "fails 1 cmp -s sensor.pem before.pem",
        "ask cacerts > issuers.pem",
        "openssl verify -CAfile root.pem -untrusted issuers.pem sensor.pem",
        "useradd --system app; systemctl reload mortised; app_signs 'on the new box'",
        back_up,
        offline.replace("box.", "new-box."),
    ]
    box.run("\n".join(steps))
