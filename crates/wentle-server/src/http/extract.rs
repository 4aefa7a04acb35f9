//! Extractors for a query and a JSON body.
//!
//! Both check the input against the schema that the OpenAPI document shows for the type. So a rule such as
//! `#[param(minimum = 1)]` is written once, and what a model is told is what is enforced.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use utoipa::openapi::path::ParameterIn;
use utoipa::{IntoParams, ToSchema};

use super::error::{ApiError, ApiResult, Invalid};
use super::json::{self, JsonText, Unparsed};
use super::validate::{Validator, takes_list};
use crate::service::Service;
use crate::service::allowance::Admission;

/// The query string. Unknown keys and values of `null` are dropped, and a list repeats its key.
pub struct Query<T>(pub T);

/// A JSON body or reply. Unknown fields and the content type of a request are ignored.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned + IntoParams + 'static, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let schema = cached::<Self>(query_schema::<T>);
        let mut fields = Map::new();
        for (name, value) in form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
            if value.eq_ignore_ascii_case("null") {
                continue;
            }
            let is_list = takes_list(&schema["properties"][&*name]);
            match fields.entry(name).or_insert(if is_list { json!([]) } else { Value::Null }) {
                Value::Array(list) => list.push(value.into()),
                single => *single = value.into(),
            }
        }
        decode("query", &schema, fields.into()).map(Self)
    }
}

impl<T: DeserializeOwned + ToSchema + Send + 'static> Json<T> {
    /// For a handler that has read the body itself.
    pub async fn parse(admission: &Admission, text: JsonText) -> ApiResult<Self> {
        let parse = |text: JsonText| {
            let schema = cached::<Self>(body_schema::<T>);
            let is_known = |name: &str| schema["properties"].get(name).is_some();
            match if text.bytes.is_empty() { Ok(Value::Null) } else { text.parse(is_known) } {
                Ok(Value::Null) => Err(Invalid::new("missing", ["body"], "Field required", ()).into()),
                Ok(value) => decode("body", &schema, value).map(Self),
                Err(Unparsed::TooManyValues) => Err(json::too_many_values()),
                Err(Unparsed::Malformed(error)) => {
                    let place = [json!("body"), json!(error.column().saturating_sub(1))];
                    let fault = Invalid::new("json_invalid", place, "JSON decode error", json!({}));
                    Err(fault.context(json!({ "error": error.to_string() })).into())
                }
            }
        };
        admission.compute(text.size(), move || parse(text)).await?
    }
}

impl<T: DeserializeOwned + ToSchema + Send + 'static> FromRequest<Arc<Service>> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> ApiResult<Self> {
        let (mut parts, body) = request.into_parts();
        let admission = Admission::from_request_parts(&mut parts, service).await?;
        Self::parse(&admission, JsonText::from_request(Request::from_parts(parts, body), service).await?)
            .await
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

fn decode<T: DeserializeOwned>(source: &'static str, schema: &Value, mut input: Value) -> ApiResult<T> {
    Validator::run(source, schema, &mut input)?;
    T::deserialize(input).map_err(|error| Invalid::new("value_error", [source], error.to_string(), ()).into())
}

fn cached<T: 'static>(make: fn() -> Value) -> Arc<Value> {
    static SCHEMAS: Mutex<BTreeMap<TypeId, Arc<Value>>> = Mutex::new(BTreeMap::new());
    SCHEMAS.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(make())).clone()
}

/// The parameters as the properties of one object.
fn query_schema<T: IntoParams>() -> Value {
    let parameters: Vec<_> = T::into_params(|| Some(ParameterIn::Query)).iter().map(|it| json!(it)).collect();
    let name = |parameter: &Value| parameter["name"].as_str().unwrap_or_default().to_owned();
    let properties: Map<_, _> = parameters.iter().map(|it| (name(it), it["schema"].clone())).collect();
    let required: Vec<_> = parameters.iter().filter(|it| it["required"] == true).map(name).collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

/// The type's schema, with those that it refers to where its references point.
fn body_schema<T: ToSchema>() -> Value {
    let (mut schema, mut referred) = (json!(T::schema()), Vec::new());
    T::schemas(&mut referred);
    schema["components"] = json!({ "schemas": BTreeMap::from_iter(referred) });
    schema
}
