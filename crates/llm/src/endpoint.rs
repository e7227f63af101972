//! One request to `/chat/completions`, and what servers mean by their errors.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use mashair_net::{Client, Progress, Request, Response};
use serde_json::{Value, json};

use crate::reply::Reply;
use crate::{Error, Question, Result, Settings};

/// A local model on a processor can take minutes over a batch, and sends nothing until it ends.
const PATIENCE: Duration = Duration::from_secs(600);
const MESSAGE_CHARS: usize = 400;
/// Words by which OpenAI, Azure, vLLM, llama.cpp and Ollama blame a request's texts.
const FAULTS_OF_THE_TEXTS: [&str; 4] = ["context", "too long", "content_filter", "invalid_prompt"];

pub(crate) struct Endpoint {
    client: Client,
    url: String,
    /// The address without its secrets.
    pub address: String,
    key: Option<String>,
    pub model: String,
    pub question: Question,
    pub prompt: String,
    /// OpenAI's reasoning models refuse any temperature but their own.
    takes_temperature: AtomicBool,
    is_locked_out: AtomicBool,
}

/// A reply, with the tokens that were read and written for it.
pub(crate) type Completion = (Reply, [u64; 2]);

impl Endpoint {
    pub fn new(model: &str, question: Question, settings: &Settings) -> Result<Self> {
        fn given(setting: &Option<String>) -> Option<&str> {
            setting
                .as_deref()
                .map(str::trim)
                .filter(|value| !value.is_empty())
        }
        let base = given(&settings.url).ok_or(Error::NoAddress)?;
        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let path = path
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        let url = format!("{path}/chat/completions{query}");
        Ok(Self {
            client: Client::new()
                .patience(PATIENCE)
                .first_pause(settings.first_pause),
            address: Request::get(&url).shown_address(),
            url,
            key: given(&settings.key).map(str::to_owned),
            model: model.to_owned(),
            prompt: question.prompt(&settings.guidelines),
            question,
            takes_temperature: AtomicBool::new(true),
            is_locked_out: AtomicBool::new(false),
        })
    }

    pub fn complete(&self, texts: &[&str], progress: Progress) -> Result<Completion> {
        if self.is_locked_out.load(Relaxed) {
            let address = self.address.clone();
            return Err(Error::Unauthorized { address });
        }
        let with_temperature = self.takes_temperature.load(Relaxed);
        let request = Request::post_json(&self.url, self.body(texts, with_temperature));
        let response = self
            .client
            .send(&request.bearer(self.key.as_deref()), progress)?;
        let answer: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        let says = |words: &str| String::from_utf8_lossy(response.body()).contains(words);
        let choice = &answer["choices"][0];
        let reply = match response.status() {
            200 if matches!(
                choice["finish_reason"].as_str(),
                Some("length" | "content_filter")
            ) =>
            {
                Reply::CutOff
            }
            200 if choice["message"].is_object() => {
                let content = choice["message"]["content"].as_str().unwrap_or_default();
                Reply::of(content, &self.question, texts.len())
            }
            401 => {
                self.is_locked_out.store(true, Relaxed);
                return self.complete(texts, progress);
            }
            400 | 422 if with_temperature && says("temperature") => {
                self.takes_temperature.store(false, Relaxed);
                return self.complete(texts, progress);
            }
            400 | 422 if FAULTS_OF_THE_TEXTS.into_iter().any(says) => Reply::CutOff,
            413 => Reply::CutOff,
            _ => return Err(self.refusal(&response, &answer)),
        };
        let tokens = |kind| answer["usage"][kind].as_u64().unwrap_or(0);
        Ok((reply, ["prompt_tokens", "completion_tokens"].map(tokens)))
    }

    /// It sets no limit of tokens: servers differ on its name, and a model's thoughts count in it.
    fn body(&self, texts: &[&str], with_temperature: bool) -> String {
        let rows = texts
            .iter()
            .enumerate()
            .map(|(id, text)| json!({ "id": id, "text": text }));
        let schema = json!({ "name": "labels", "strict": true, "schema": self.question.schema(texts.len()) });
        let mut body = json!({
            "model": self.model,
            "messages": [
                { "role": "system", "content": self.prompt },
                { "role": "user", "content": Value::from_iter(rows).to_string() },
            ],
            "response_format": { "type": "json_schema", "json_schema": schema },
        });
        if with_temperature {
            body["temperature"] = 0.into();
        }
        body.to_string()
    }

    fn refusal(&self, response: &Response, answer: &Value) -> Error {
        // OpenAI and llama.cpp use the first; Ollama and vLLM also use the others.
        let places = [
            &answer["error"]["message"],
            &answer["error"],
            &answer["message"],
            &answer["detail"],
        ];
        let message = places.into_iter().find_map(Value::as_str);
        let mut message = message.unwrap_or("this is no chat completion").to_owned();
        if let Some(key) = &self.key {
            message = message.replace(key, "[key]");
        }
        let on_one_line = message
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c });
        Error::Refused {
            address: self.address.clone(),
            status: response.status(),
            message: on_one_line.take(MESSAGE_CHARS).collect(),
        }
    }
}
