//! The pages of `test --report` and `batch --report`, in a real browser.

use serde_json::{Value, json};

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, VERTEX, assert_has, assert_lacks};

const MARKUP: &str = "</pre><script>document.title = 'ran'</script><img src=x>&amp;";

/// Runs `script` in the page, and gives the value that it returns.
fn ask(folder: &Folder, script: &str) -> Value {
    let probe = format!(
        "<script>const all = (selector, root = document) => [...root.querySelectorAll(selector)];
         const texts = selector => all(selector).filter(node => node.checkVisibility()).map(node => node.textContent);
         const answer = JSON.stringify((() => {{ {script} }})());
         document.body.replaceChildren([...new TextEncoder().encode(answer)].join());</script>"
    );
    folder.write("probed.html", folder.read("page.html") + &probe);
    let document = folder.browse("probed.html").out;
    let body = document.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    let bytes = body.split(',').map(|byte| byte.trim().parse().unwrap_or_else(|_| panic!("{document}")));
    serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap()
}

#[test]
fn a_batch_page_shows_four_forms_sorts_and_keeps_text_as_text() {
    let (name, source) = ("in/<img src=x>.frag", format!("{FRAGMENT}// {MARKUP}\n{}", "// padding\n".repeat(100)));
    let folder = Folder::with(&[(name, &source), ("in/bad.frag", BAD), ("in/c.vert", VERTEX)]);
    folder.run("batch in --out-dir out --report page.html").fails(1);
    assert_eq!(folder.read("out/c.vert"), folder.run("in/c.vert").output());
    assert_lacks(&folder.read("page.html"), &["<img", "http:", "https:", "<link"]);
    let page = ask(
        &folder,
        "const open = texts('.message');
         all('td.name button').slice(0, 2).forEach(button => button.click());
         const panes = texts('.panes pre'), row = texts('tbody:first-of-type > tr:first-child > td');
         const tops = all('tbody:first-of-type figure').map(figure => figure.offsetTop);
         const orders = [0, 1].map(() => (all('th button')[5].click(), texts('td.name')));
         Object.assign(all('#filter')[0], { value: 'FAIL' }).dispatchEvent(new Event('input'));
         return { open, panes, row, tops: new Set(tops).size, orders, filtered: texts('td.name'), title: document.title };",
    );
    assert_eq!(page["title"], "lunargoo batch: 2 translated, 1 failed");
    assert_has(page["open"][0].as_str().unwrap(), &["in/bad.frag:3:"]);

    let [top, bottom, glsl] =
        ["top", "bottom", "glsl"].map(|form| folder.run(&format!("--emit {form} '{name}'")).output());
    assert_eq!(page["panes"], json!([source, top, bottom, glsl]));
    assert_eq!(page["tops"], 1, "the panes are side by side");
    // Two products are one after folding.
    assert_eq!(page["row"].as_array().unwrap()[..5], [name, "translated", "2", "1", "-50%"]);
    assert_eq!(page["row"].as_array().unwrap()[5..7], [source.len(), glsl.len()].map(|bytes| bytes.to_string()));
    let stats: Value = serde_json::from_str(&folder.run(&format!("--emit stats '{name}'")).output()).unwrap();
    let estimates = ["adreno", "mali", "apple", "amd"].map(|gpu| &stats["estimates"][gpu]);
    assert_eq!(page["row"].as_array().unwrap()[8..], estimates.map(|of| format!("{} → {}", of["before"], of["after"])));
    // As text, 99 would come after 1000.
    assert_eq!(page["orders"], json!([["in/c.vert", name, "in/bad.frag"], [name, "in/c.vert", "in/bad.frag"]]));
    assert_eq!(page["filtered"], json!(["in/bad.frag"]));
}

#[test]
fn a_test_page_shows_the_diff_of_a_failure() {
    let folder = Folder::with(&[("test/a.frag", FRAGMENT), ("test/b.vert", VERTEX)]);
    folder.run("test --bless").exits(0);
    folder.write("test/a.frag", FRAGMENT.replace("3.5", "4.5"));
    folder.write("baseResults/a.frag.out", folder.read("baseResults/a.frag.out") + MARKUP + "\n");
    folder.write("baseResults/gone.frag.out", folder.read("baseResults/b.vert.out"));
    folder.run("test --report page.html").exits(1);
    let page = ask(&folder, "return ['.verdict', 'del', 'ins', '.message'].map(selector => texts(selector).join());");
    let [verdicts, removed, added, messages] = [0, 1, 2, 3].map(|part| page[part].as_str().unwrap());
    assert_eq!(verdicts, "failed,passed,failed");
    assert_has(removed, &[FOLDED, MARKUP]);
    assert_has(added, &["9.0"]);
    assert_has(messages, &["no such test"]);
}
