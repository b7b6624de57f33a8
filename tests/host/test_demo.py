import json

from ridgeid.cli.demo import PEOPLE


def test_the_demo_names_everyone_on_the_host_and_on_the_device(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("RIDGEID_DPI", "1000")
    printed = run("demo").stdout
    for name in PEOPLE:
        assert printed.count(f"touches/{name}.png: match {name} ") == 2
    assert printed.count("stranger.png: no-match") == 2
    assert printed.index(f"sensor: match {PEOPLE[0]} ") < printed.index("sensor: no-match")
    assert not any(tmp_path.iterdir()), "the user's own keys are left alone"


def test_with_json_every_line_of_output_is_a_record(run):
    records = [json.loads(line) for line in run("demo", "--json").stdout.splitlines()]
    assert {record["finger"] for record in records if record.get("result") == "match"} == {*PEOPLE}
