//! The language server.
//!
//! This thread reads messages and answers requests. Checks run beside it, in [`checks`], and are the driver's own, on
//! a file system that has the editor's unsaved texts over the disk.

mod checks;
mod completion;
mod document;
mod explain;
mod focus;
mod index;
mod publish;
mod schema;
mod scope;
mod signature;
mod surroundings;
mod symbols;
mod toml_tokens;
mod workspace;

use std::io::{BufRead, ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::TextDocumentPositionParams;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::checks::Checks;
use self::focus::Cursor;
use self::publish::Publisher;
use self::workspace::Workspace;

/// Serves one editor until it says `exit` or closes the input. Gives whether it asked for a shutdown first.
pub fn serve(mut input: impl BufRead, output: impl Write + Send + 'static) -> bool {
    let client = Arc::new(Client(Mutex::new(Box::new(output))));
    let mut server: Option<Server> = None;
    let mut is_shut_down = false;
    loop {
        let message = match Message::read(&mut input) {
            Ok(Some(message)) => message,
            // A message that cannot be read has no id to answer to, and the next may be good.
            Err(error) if error.kind() == ErrorKind::InvalidData => continue,
            Ok(None) | Err(_) => return is_shut_down,
        };
        match (message, &server) {
            (Message::Notification(notification), _) if notification.method == "exit" => return is_shut_down,
            (Message::Notification(notification), Some(server)) => {
                // The panic has been printed to the editor's log, and the next message may well work.
                let _ = panic::catch_unwind(AssertUnwindSafe(|| server.hear(notification)));
            }
            (Message::Request(request), _) if is_shut_down => {
                client.refuse(request.id, ErrorCode::InvalidRequest, "the server has been shut down");
            }
            (Message::Request(request), None) if request.method == "initialize" => {
                server = Some(Server::start(&request.params, &client));
                client.send(Response::new_ok(request.id, capabilities()));
            }
            (Message::Request(request), None) => {
                client.refuse(request.id, ErrorCode::ServerNotInitialized, "`initialize` comes first");
            }
            (Message::Request(request), Some(_)) if request.method == "shutdown" => {
                (server, is_shut_down) = (None, true);
                client.send(Response::new_ok(request.id, ()));
            }
            (Message::Request(request), Some(server)) => server.respond(request),
            (Message::Notification(_) | Message::Response(_), _) => {}
        }
    }
}

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "shadergraft", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true },
            "completionProvider": { "triggerCharacters": [".", "<", "/", "\""] },
            "hoverProvider": true,
            "definitionProvider": true,
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        },
    })
}

/// The editor's end of the connection.
struct Client(Mutex<Box<dyn Write + Send>>);

impl Client {
    fn send(&self, message: impl Into<Message>) {
        // An editor that has gone closes the input too, and that ends the server.
        let _ = message.into().write(&mut *self.0.lock().unwrap());
    }

    fn refuse(&self, id: RequestId, code: ErrorCode, why: &str) {
        self.send(Response::new_err(id, code as i32, why.to_owned()));
    }
}

struct Server {
    client: Arc<Client>,
    workspace: Arc<Workspace>,
    publisher: Arc<Publisher>,
    checks: Checks,
    /// Whether the editor can tell of changes to files that it does not have open.
    can_watch: bool,
}

/// A request's result, or why it has none.
type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    /// Takes only what it needs of the editor's parameters, so that nothing else in them can be wrong.
    fn start(parameters: &Value, client: &Arc<Client>) -> Server {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&parameters["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        let workspace = Arc::new(Workspace::new(uris.filter_map(|uri| document::path_of(&uri)).collect()));
        let publisher = Arc::new(Publisher::new(client.clone()));
        let checks = Checks::start(&workspace, &publisher);
        let can_watch = parameters["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        Server { client: client.clone(), workspace, publisher, checks, can_watch }
    }

    /// A notification that is unknown or has the wrong shape is dropped, as the protocol asks.
    fn hear(&self, Notification { method, params }: Notification) -> Option<()> {
        let edited = match method.as_str() {
            "initialized" if self.can_watch => {
                self.ask_for_watches();
                return None;
            }
            "textDocument/didOpen" => {
                let opened: lsp_types::DidOpenTextDocumentParams = serde_json::from_value(params).ok()?;
                let lsp_types::TextDocumentItem { uri, version, text, .. } = opened.text_document;
                let path = self.workspace.set_text(uri, version, &text)?;
                self.workspace.reindex();
                Some(path)
            }
            "textDocument/didChange" => {
                let mut changed: lsp_types::DidChangeTextDocumentParams = serde_json::from_value(params).ok()?;
                let lsp_types::VersionedTextDocumentIdentifier { uri, version } = changed.text_document;
                Some(self.workspace.set_text(uri, version, &changed.content_changes.pop()?.text)?)
            }
            "textDocument/didClose" => {
                let closed: lsp_types::DidCloseTextDocumentParams = serde_json::from_value(params).ok()?;
                self.workspace.close(&closed.text_document.uri);
                None
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.note_change();
                None
            }
            _ => return None,
        };
        self.checks.schedule(edited);
        Some(())
    }

    fn ask_for_watches(&self) {
        let watchers = json!([{ "globPattern": "**/*.{toml,glsl,vert,frag,vsh,fsh,vs,fs}" }, { "globPattern": "**/package.json" }]);
        let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": { "watchers": watchers } });
        self.client.send(Request::new(
            0.into(),
            "client/registerCapability".into(),
            json!({ "registrations": [watch] }),
        ));
    }

    fn respond(&self, Request { id, method, params }: Request) {
        match panic::catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))) {
            Ok(Ok(result)) => self.client.send(Response::new_ok(id, result)),
            Ok(Err((code, why))) => self.client.refuse(id, code, &why),
            Err(_) => self.client.refuse(id, ErrorCode::InternalError, "this failed through a fault of shadergraft's"),
        }
    }

    fn answer(&self, method: &str, params: Value) -> Answer {
        match method {
            "textDocument/completion" => {
                let is_triggered = params["context"]["triggerCharacter"].is_string();
                self.at_cursor(params, |cursor| completion::complete(cursor, is_triggered))
            }
            "textDocument/hover" => self.at_cursor(params, explain::hover),
            "textDocument/definition" => self.at_cursor(params, explain::definition),
            "textDocument/signatureHelp" => self.at_cursor(params, signature::help),
            "textDocument/codeAction" => {
                let asked: lsp_types::CodeActionParams = parse(params)?;
                let document = self.workspace.document(&asked.text_document.uri);
                Ok(json!(document.map(|document| self.publisher.actions(&document, asked.range))))
            }
            _ => Err((ErrorCode::MethodNotFound, format!("shadergraft does not answer `{method}`"))),
        }
    }

    fn at_cursor<T: Serialize>(&self, params: Value, answer: impl Fn(&Cursor) -> Option<T>) -> Answer {
        let TextDocumentPositionParams { text_document, position } = parse(params)?;
        let Some(document) = self.workspace.document(&text_document.uri) else { return Ok(Value::Null) };
        let cursor = Cursor::new(&self.workspace, &document, document.offset_at(position));
        Ok(json!(cursor.as_ref().and_then(answer)))
    }
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}
