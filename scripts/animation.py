"""Makes the README's animation from the video of `rtp demo --video`: `animation.py IN OUT.webp`."""

import subprocess
import sys

import imageio_ffmpeg

FILTERS = "setpts=PTS/1.5,fps=12,scale=880:-1:flags=lanczos"

if __name__ == "__main__":
    video, out = sys.argv[1:]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", "-y", "-i", video]
    command += ["-vf", FILTERS, "-c:v", "libwebp_anim", "-quality", "80", "-loop", "0", out]
    subprocess.run(command, check=True)
