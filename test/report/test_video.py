"""The video of a run, and the page that plays it. The scene is one colour for each step."""

import json
import shutil
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from commands import eventually
from PIL import Image, ImageColor

from rtp_ros.cli.__main__ import main
from rtp_ros.report import panel
from rtp_ros.report.episodes import Episode
from rtp_ros.report.footage import FPS, SCENE_PIXELS, footage_of
from rtp_ros.report.lettering import MARGIN, Sheet
from rtp_ros.report.video import PIXELS, write_video
from rtp_ros.support.errors import UsageError

MARKUP = "</script><script>document.title = 'run'</script> %{pts} \x1b[2J"
COLOURS = (200, 30, 30), (30, 200, 30), (30, 30, 200)


def step(ok, lessons, **more):
    verdict = {"step": 0, "outcome": "succeeded" if ok else "failed", "score": 80 if ok else 10}
    candidates = [{"action": MARKUP, "score": 90}, {"action": "wait"}]
    told = {"candidates": candidates, "verdict": verdict | {"critique": MARKUP}, "lessons": lessons}
    return {"action": MARKUP, "ok": ok, **told, **more}


EPISODE = {
    "episode_id": "one",
    "instruction": MARKUP,
    "success": True,
    "steps": [step(True, []), step(False, ["soap slips"]), step(True, ["soap slips"])],
}


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filmed")
    frames = [Image.new("RGB", SCENE_PIXELS, colour) for colour in COLOURS for _ in range(4)]
    episodes = [(Episode.model_validate(EPISODE), footage_of(frames, [4, 8, 12]))]
    index = write_video(episodes, folder / "a run#1.mp4")
    results = {"format": 1, "episodes": [EPISODE]} | index.as_results(folder / "results.json")
    (folder / "results.json").write_text(json.dumps(results))
    return folder, index


def frame_at(file, seconds):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-ss", str(seconds), "-i", file, "-frames:v", "1"]
    command += ["-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout
    return np.frombuffer(pixels, np.uint8).reshape(*PIXELS[::-1], 3).astype(int)


def shows(frame, ink):
    beside = frame[:, SCENE_PIXELS[0] + MARGIN // 2 :]
    return (np.abs(beside - ImageColor.getrgb(ink)).max(axis=2) < 40).sum() > 50


def page_of(folder):
    assert main(["report", str(folder / "results.json"), "--out", str(folder / "page.html")]) == 0
    return folder / "page.html"


def test_browsers_can_play_it_while_it_loads(filmed):
    frames = imageio_ffmpeg.read_frames(str(filmed[1].file))
    about, content = next(frames), filmed[1].file.read_bytes()
    frames.close()
    assert (about["codec"], about["size"], about["fps"]) == ("h264", PIXELS, FPS)
    assert about["pix_fmt"].startswith("yuv420p")
    assert content.index(b"moov") < content.index(b"mdat")


def test_each_step_has_its_own_scene_and_its_verdict_and_lesson_come_after_it(filmed):
    file, (_, slip, last) = filmed[1].file, filmed[1].starts_s["one"]
    before, after = frame_at(file, slip), frame_at(file, last - 1 / FPS)
    assert np.allclose(before[300, 300], COLOURS[0], atol=12)
    assert np.allclose(after[300, 300], COLOURS[1], atol=12)
    assert [shows(before, ink) for ink in (panel.BAD, panel.LEARNED)] == [False, False]
    assert [shows(after, ink) for ink in (panel.BAD, panel.LEARNED)] == [True, True]


def test_an_episode_without_a_scene_shows_its_observations(tmp_path):
    steps = [step(True, None, observation="", after="A long room. " * 300)]
    episodes = [EPISODE | {"steps": steps}, {"steps": [], "error_msg": "it crashed"}]
    index = write_video([(Episode(**own), None) for own in episodes], tmp_path / "text.mp4")
    assert index.starts_s == {"one": [0.0]}
    blank, full = (frame_at(index.file, at)[80:, : SCENE_PIXELS[0]] for at in (0, 2.5))
    assert blank.std() < 5 < 30 < full.std()


@pytest.mark.parametrize("text", ["W" * 5000, "i l " * 900, "石鹸\n" * 90, "\ud800\x00", ""])
def test_any_text_stays_within_its_lines(text):
    sheet = Sheet((300, 200), "white")
    sheet.write(text, "black", 20, lines=2)
    rows, columns = np.nonzero(np.array(sheet.image.convert("L")) < 128)
    assert bool(len(rows)) == bool(text)
    assert rows.max(initial=0) < MARGIN + 56 and columns.max(initial=0) < 300 - MARGIN / 2


def test_an_encoder_that_fails_leaves_the_earlier_video(tmp_path, monkeypatch):
    (out := tmp_path / "run.mp4").write_bytes(b"earlier")
    monkeypatch.setattr(imageio_ffmpeg, "get_ffmpeg_exe", lambda: shutil.which("false"))
    with pytest.raises(UsageError, match="ffmpeg could not write"):
        write_video([(Episode(**EPISODE), None)], out)
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], b"earlier")


def test_the_page_follows_moved_files_but_plays_no_other_runs_video(filmed, tmp_path, caplog):
    folder = shutil.copytree(filmed[0], tmp_path / "moved")
    assert "<video" in page_of(folder).read_text()
    (folder / filmed[1].file.name).write_bytes(b"a later run")
    page = page_of(folder).read_text()
    assert ("<video" in page, "<script" in page, page.count("<article")) == (False, False, 3)
    assert "is gone, or is another run's" in caplog.text


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs a browser: apt-get install chromium chromium-driver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,1000"
    for flag in (*flags, "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.mark.parametrize("most_embedded", [1e9, 0])
def test_a_click_on_a_step_plays_it_in_a_browser(filmed, browser, most_embedded, monkeypatch):
    monkeypatch.setattr("rtp_ros.report.page._MOST_EMBEDDED_BYTES", most_embedded)
    browser.get(page_of(filmed[0]).as_uri())

    def of_video(expression):
        return browser.execute_script(f"const v = document.querySelector('video'); {expression}")

    eventually(lambda: of_video("return v.readyState") >= 2, 60)
    assert of_video("return [v.videoWidth, v.videoHeight]") == list(PIXELS)
    assert of_video("return v.src.startsWith('data:')") == bool(most_embedded)
    # The time is read as the click arrives, since the video then plays on.
    of_video("document.addEventListener('click', () => { window.went = v.currentTime })")
    starts = filmed[1].starts_s["one"]
    for selector, at in (("#e1s3 button", 2), ("#e1s1 h3", 0), ("nav a:nth-child(2)", 1)):
        target = browser.find_element("css selector", selector)
        browser.execute_script("arguments[0].scrollIntoView({block: 'end'})", target)
        target.click()
        assert of_video("return window.went") == pytest.approx(starts[at], abs=0.01)
        eventually(lambda at=at: of_video("return v.currentTime") > starts[at], 60)
    of_video(f"v.pause(); v.currentTime = {starts[1] + 0.5}")
    eventually(lambda: browser.find_elements("css selector", "#e1s2.playing"), 60)
    assert browser.title != "run" and browser.get_log("browser") == []
