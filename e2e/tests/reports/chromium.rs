//! A headless Chromium, driven through its DevTools pipe.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use base64::Engine;
use e2e::{Sandbox, Value, json, wait_until};

pub const DESKTOP: u32 = 1280;
pub const PHONE: u32 = 390;
const PATIENCE: Duration = Duration::from_secs(120);

/// What the expressions of a test can use.
const HELPERS: &str = r#"
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const visible = (selector) => all(selector).filter((item) => item.checkVisibility());
    const texts = (selector) => visible(selector).map((item) => item.innerText.replace(/\s+/g, " ").trim());
    const shown = () => visible(".case").length;
    const settled = () => new Promise((done) => setTimeout(done, 100));
    const click = async (selector) => (one(selector).click(), await settled(), shown());
    // Ends when the page says that it has copied, with what is shown at that moment, since the words soon go again.
    const copy = (selector) => new Promise((done) => {
        const status = one(selector).closest(".actions").querySelector("span");
        new MutationObserver(() => status.textContent && done(texts(".actions span"))).observe(status, {childList: true});
        one(selector).click();
    });
    const find = (text) => ((one("input").value = text), one("input").dispatchEvent(new Event("input")), shown());
    const inView = (selector) => ((top) => top >= -1 && top < innerHeight)(one(selector).getBoundingClientRect().top);
"#;

pub struct Browser {
    process: RefCell<Child>,
    messages: Receiver<Value>,
    session: Option<String>,
    events: RefCell<Vec<Value>>,
    _profile: Sandbox,
}

impl Browser {
    pub fn start() -> Self {
        let profile = Sandbox::new();
        let mut command = Command::new("/bin/sh");
        // Chromium wants the pipe on descriptors 3 and 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run", "--no-proxy-server"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND");
        command.arg(format!("--user-data-dir={}", profile.root().display()));
        // Containers run tests as root, where Chromium's sandbox cannot start.
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output
                .split(0)
                .map_while(Result::ok)
                .try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let mut browser =
            Self { process: process.into(), messages, session: None, events: RefCell::default(), _profile: profile };
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.as_str().into();
        }
        self.process.borrow_mut().stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut answer = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{method}: {why}"));
            if answer.get("id").is_some() {
                assert!(answer.get("error").is_none(), "{method}: {answer}");
                return answer["result"].take();
            }
            self.events.borrow_mut().push(answer);
        }
    }

    /// Opens a file in a window of this width.
    pub fn open(&self, file: &Path, width: u32) {
        self.go("about:blank");
        let window = json!({"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", window);
        self.go(&format!("file://{}", file.display()));
    }

    pub fn go(&self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
        wait_until("the page has loaded", || self.see("document.readyState") == "complete");
        self.see("await settled()");
    }

    /// The value of a JavaScript expression, which may `await`.
    #[track_caller]
    pub fn see(&self, expression: &str) -> Value {
        let expression = format!("(async () => {{ {HELPERS} return ({expression}); }})()");
        let params =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer.get("exceptionDetails").is_none(), "{answer}");
        answer["result"]["value"].take()
    }

    /// The exceptions of the pages' scripts, and whatever the pages asked for besides themselves.
    pub fn surprises(&self) -> Vec<Value> {
        let is_surprise = |event: &&Value| match event["method"].as_str().unwrap() {
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            method => method == "Runtime.exceptionThrown",
        };
        self.events.borrow().iter().filter(is_surprise).cloned().collect()
    }

    /// Saves the first screens as `name.png`, if `REPORT_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("REPORT_SCREENSHOTS") else { return };
        let clip =
            self.see("{x: 0, y: 0, scale: 1, width: innerWidth, height: Math.min(2400, document.body.scrollHeight)}");
        let shot = self.call("Page.captureScreenshot", json!({"clip": clip, "captureBeyondViewport": true}));
        let image = base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), image).unwrap();
    }
}

impl Drop for Browser {
    /// Chromium leaves, with its own children, when the pipe closes.
    fn drop(&mut self) {
        let process = self.process.get_mut();
        drop(process.stdin.take());
        process.wait().ok();
    }
}
