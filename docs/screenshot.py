"""Make report.png of a report of `demo`: ``python docs/screenshot.py results/demo/report.html``."""

import subprocess
import sys
import tempfile
from pathlib import Path

# One card of each kind, side by side, so that the picture fits a screen.
EXCERPT = """<style>
  :root { --gutter: 24px; }
  main { display: grid; grid-template-columns: 1fr 1fr; gap: 0 14px; padding-top: 16px; }
  section { min-width: 0; }
  #listen, #errors { grid-column: span 2; }
  #speed, #solvers, #models, #recipe, #results .card ~ .card, .remarks, h2, .hint, .file,
  #errors .card ~ .card, #listen .card:not(:nth-of-type(3)) { display: none; }
  figure, .tables { height: 100%; margin: 0; }
  #filters { padding-bottom: 14px; }
  figure { display: grid; align-content: center; }
</style>"""
FLAGS = (
    "--headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars "
    "--window-size=1280,1050 --force-device-scale-factor=1.25"
)

with tempfile.TemporaryDirectory() as folder:
    page, shot = Path(folder, "page.html"), Path(__file__).with_name("report.png")
    page.write_bytes(Path(sys.argv[1]).read_bytes() + EXCERPT.encode())
    files = [f"--user-data-dir={folder}/profile", f"--screenshot={shot}", page.as_uri()]
    subprocess.run(["chromium", *FLAGS.split(), *files], check=True, capture_output=True)
