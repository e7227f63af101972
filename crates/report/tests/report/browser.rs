//! Pages as a browser lays them out.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::hostile_pages;

/// A page's own policy forbids scripts, so it is measured from outside, in a frame.
const PROBE: &str = r#"<!doctype html><meta charset="utf-8"><pre></pre><script>
function measure(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  const arabic = all("td bdi, td p, h3 bdi").filter(element => /^[^a-z]*[ء-ي][^a-z]*$|^@care [ء-ي]+ [ء-ي]+ [ء-ي]+ [ء-ي]+/.test(element.textContent));
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    foreign: all("script, img, link, iframe, a, [src], [href]").length,
    hostileShown: page.body.innerText.includes("<script>document.title"),
    directions: arabic.map(element => getComputedStyle(element).direction),
    drawn: all("svg path").filter(path => path.getBoundingClientRect().width > 0).length,
    styled: getComputedStyle(page.querySelector(".headlines")).display,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
}
</script><iframe width="1000" src="page.html" onload="measure(this.contentDocument)"></iframe>"#;

fn is_root() -> bool {
    Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|id| id.stdout == b"0\n")
}

fn measure(html: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("page.html"), html).unwrap();
    fs::write(path("probe.html"), PROBE).unwrap();
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", path("profile").display()))
        .arg(path("probe.html"))
        .output()
        .expect("chromium is on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let findings = dom
        .split_once("<pre>")
        .and_then(|(_, rest)| rest.split_once("</pre>"));
    let findings =
        findings.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(findings.0).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn every_kind_of_page_has_charts_arabic_from_the_right_and_inert_text() {
    let titles = [
        "Comparison of recipes",
        "Corpus profile",
        "Agreement between raters",
        "Customer satisfaction",
        "رضا العملاء",
    ];
    for (page, title) in hostile_pages().iter().zip(titles) {
        let found = measure(&page.html());
        assert_eq!(found["title"], title);
        assert_eq!(found["foreign"], 0, "{found}");
        assert_eq!(found["hostileShown"], true, "{found}");
        assert_eq!(found["styled"], "flex", "{found}");
        assert_eq!(found["overflow"], 0, "{found}");
        assert!(found["drawn"].as_u64().unwrap() >= 5, "{found}");
        let directions = found["directions"].as_array().unwrap();
        assert!(
            !directions.is_empty() && directions.iter().all(|direction| direction == "rtl"),
            "{found}"
        );
    }
}
