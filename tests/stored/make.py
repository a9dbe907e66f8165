"""Write a small survey with the installed release: `python tests/stored/make.py NEW_FOLDER`.

Add a folder for each new format number. Never write an old one again: it stands for users' files.
"""

import shutil
import sys
from contextlib import chdir
from pathlib import Path

import cv2
from PIL import Image

import crackline
from crackline.synthetic.film import film, route
from crackline.synthetic.walls import concrete_wall, stroke

FRAME = (240, 176)


def save(path, grey):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(grey).save(path, quality=80)


def shoot():
    lines = [stroke((x, 10), (x + 20, 230), 3, x) for x in (40, 110, 180, 250, 320)]
    save("site/north/edited.jpg", concrete_wall((400, 240), lines, 1).photo)
    wall = concrete_wall((480, 280), [stroke((20, 110), (460, 160), 3, 2)], 2).photo
    save("site/south/left.jpg", wall[:, :340])
    save("site/south/right.jpg", wall[:, 140:])
    wall = concrete_wall((480, 280), [stroke((140, 200), (350, 70), 3, 7)], 7).photo
    writer = cv2.VideoWriter("site/pan.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 10, FRAME)
    for frame in film(wall, FRAME, route([(130, 140), (340, 140)], 30)):
        writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    writer.release()
    cue = "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 51.5] [longitude: -0.1] [rel_alt: 12.5]\n"
    Path("site/pan.SRT").write_text(cue, "utf-8")


def edit(review):
    def at(x):
        return min(review.read().cracks, key=lambda each: abs(each.crack.box[0] - x))

    def point(each, share):
        line = each.crack.branches[0]
        return tuple(line[int(share * len(line))])

    review.note(None, "Façade, after rain")
    review.set_threshold(0.4)
    review.accept(at(40).id)
    review.note(at(40).id, "Damp")
    review.set_readings(at(40).id, gauge_mm=0.8, depth=crackline.Depth.from_probe(14))
    before = {each.id for each in review.read().cracks}
    seen = review.split(at(110).id, point(at(110), 0.4))
    review.join(*(each.id for each in seen.cracks if each.id not in before))
    review.trim(at(180).id, point(at(180), 0.2))
    missed = at(250)
    review.reject(missed.id)
    review.draw([point(missed, share) for share in (0.1, 0.4, 0.7)])
    review.ignore([(0, 0), (20, 0), (20, 20)])
    review.unignore((15, 5))
    review.ignore([(305, 0), (399, 0), (399, 239), (305, 239)])
    review.set_scale(crackline.Scale.between((10, 10), (390, 10), 95))
    review.finish()
    review.close()


SETTINGS = crackline.Settings(
    crackline.scaling_of(mm_per_px=0.2), standard=crackline.standard_named("eurocode2", "XC3")
)

if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    with chdir(sys.argv[1]):
        shoot()
        crackline.inspect_files("site", "survey", SETTINGS)
        edit(crackline.Review("survey", "north/edited.jpg", reviewer="Site engineer"))
        crackline.stitch("survey")
        for hidden in Path("survey").rglob(".*"):
            shutil.rmtree(hidden) if hidden.is_dir() else hidden.unlink()
