//! An editor, as far as the language server can tell.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::Folder;

/// In a text that the editor shows, this marks the cursor.
pub const CURSOR: char = '‸';

pub struct Editor<'a> {
    folder: &'a Folder,
    server: Child,
    pub input: Option<ChildStdin>,
    messages: Receiver<Message>,
    /// Those that came while a response was awaited.
    unread: Vec<Notification>,
    open: Vec<String>,
    /// Of the last text shown, whichever file it was in.
    version: i32,
    /// The parameters of a request at the last cursor.
    cursor: Value,
}

impl<'a> Editor<'a> {
    pub fn start(folder: &'a Folder) -> Editor<'a> {
        let mut server = folder.command(["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                let _ = sender.send(message);
            }
        });
        let mut editor = Editor {
            folder,
            server,
            input,
            messages,
            unread: Vec::new(),
            open: Vec::new(),
            version: 0,
            cursor: Value::Null,
        };
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        format!("file://{}", self.folder.path().canonicalize().unwrap().join(file).display())
    }

    /// Opens a file with this text, or changes it to that. Nothing is saved.
    pub fn show(&mut self, file: &str, marked: &str) -> &mut Self {
        let (uri, text) = (self.uri(file), marked.replace(CURSOR, ""));
        self.version += 1;
        self.unread.clear();
        if self.open.contains(&uri) {
            let document = json!({ "uri": uri, "version": self.version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        } else {
            let document = json!({ "uri": uri, "version": self.version, "languageId": "", "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
            self.open.push(uri.clone());
        }
        let before = marked.split(CURSOR).next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.cursor = json!({ "textDocument": { "uri": uri }, "position": position });
        self
    }

    /// The result of `textDocument/METHOD` at the last cursor.
    pub fn ask(&mut self, method: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.cursor.clone())
    }

    /// The completions that an editor asks for by itself, when this character has been typed.
    pub fn trigger(&mut self, character: char) -> Value {
        let mut params = self.cursor.clone();
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": character });
        self.request("textDocument/completion", params)
    }

    /// Waits until a file has errors with just these codes, and gives them. An open file must be the last one shown.
    pub fn errors(&mut self, file: &str, codes: &[&str]) -> Vec<Value> {
        loop {
            let published = self.published(file);
            let errors: Vec<_> = published.into_iter().filter(|diagnostic| diagnostic["severity"] == 1).collect();
            if errors.iter().map(|error| error["code"].as_str().unwrap()).eq(codes.iter().copied()) {
                return errors;
            }
        }
    }

    /// The next diagnostics that come for a file.
    pub fn published(&mut self, file: &str) -> Vec<Value> {
        loop {
            let message = if self.unread.is_empty() { self.next() } else { self.unread.remove(0).into() };
            let Message::Notification(Notification { params, .. }) = message else { continue };
            if params["uri"] == self.uri(file) && (params["version"].is_null() || params["version"] == self.version) {
                return params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.exchange(method, params).response_result.unwrap_or_else(|error| panic!("{method}: {error:?}"))
    }

    pub fn exchange(&mut self, method: &str, params: Value) -> Response {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            match self.next() {
                Message::Response(response) => return response,
                Message::Notification(notification) => self.unread.push(notification),
                Message::Request(_) => {}
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    /// Closes the server's input, and gives its exit status.
    pub fn hang_up(&mut self) -> Option<i32> {
        self.input = None;
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.input.as_mut().unwrap()).unwrap();
    }

    /// The time-out only keeps a broken server from hanging the tests.
    fn next(&self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(60)).expect("the server says what is awaited")
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.hang_up();
    }
}
