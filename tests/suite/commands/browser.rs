//! The page in a real browser, at desktop and phone width.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;

use super::*;

/// The faults that `inspect.html` finds in a page, and everything on the browser's console. The
/// page's own policy blocks any request, which the console then reports.
fn faults(desk: &Desk, page: &str) -> Vec<String> {
    fs::write(desk.path("inspect.html"), include_str!("inspect.html")).unwrap();
    let is_root = desk.0.path().metadata().unwrap().uid() == 0;
    let ran = Ran::of(
        Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
            .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
            ])
            .args(is_root.then_some("--no-sandbox"))
            .args([
                "--allow-file-access-from-files",
                "--hide-scrollbars",
                "--enable-logging=stderr",
                "--dump-dom",
            ])
            .arg(format!("--user-data-dir={}", desk.path("profile").display()))
            .arg(format!("file://{}?{page}", desk.path("inspect.html").display())),
    );
    let listed =
        ran.out.split_once("<pre id=\"faults\">").and_then(|(_, rest)| rest.split_once("</pre>"));
    let listed = listed.unwrap_or_else(|| panic!("{page}: {}", ran.err)).0.lines();
    let (seen, faults): (Vec<_>, Vec<_>) = listed.partition(|line| line.starts_with("SEEN"));
    assert!(
        seen.len() == 2 && !seen.iter().any(|line| line.ends_with(": 0 charts")),
        "{page}: {seen:?}"
    );
    let console = ran.err.lines().filter(|line| line.contains(":CONSOLE"));
    faults.into_iter().chain(console).map(|fault| format!("{page}: {fault}")).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn every_shipped_report_loads_with_no_error_request_overlap_or_clipping() {
    let desk = Desk::with(&PREDICTED.replace("name: chat", &format!("name: {AWKWARD}")));
    let mut found = Vec::new();
    for scenario in
        files_in(root().join("scenarios"), "yaml").into_iter().chain([desk.path("s.yaml")])
    {
        let name = scenario.file_stem().unwrap().to_str().unwrap();
        desk.text(&format!("plan {} --gap 100% --out {name}", quoted(&scenario)));
        found.extend(faults(&desk, &format!("{name}/report.html")));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_inspection_finds_what_is_planted() {
    let desk = Desk::with(SMALL);
    desk.text("plan s.yaml --out out");
    let planted = r#"<p style="background: url(missing.png); width: 2000px">wide</p>
        <svg viewBox="0 0 300 40"><text y="20">one</text><text x="5" y="20">two</text>
        <text x="290" y="20">three</text></svg></main>"#;
    fs::write(desk.path("planted.html"), desk.read("out/report.html").replace("</main>", planted))
        .unwrap();
    let found = faults(&desk, "planted.html").join("\n");
    for wanted in ["missing.png", "too wide", "overlaps: two", "clipped: three"] {
        assert_has(&found, wanted);
    }
}
