//! The host's HTTP proxies: which one a request takes, what it is asked for, and how.
//!
//! A proxy resolves names itself, and may find a private address where the host found a public one. So it is given a name
//! only if a grant spells that out. Under a wildcard it gets the address that was checked.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;

use futures::future::{Either, select};
use http_body_util::Empty;
use hyper::body::Bytes;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Method, Uri};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use wentle_abi::http::Failure;

use crate::connect::Socket;
use crate::origin::{Host, Origin, Scheme};
use crate::policy::refusal;
use crate::request::Request;
use crate::{Error, GrantError, Policy, Result, exchange};

const UNUSABLE: &str = "a proxy must be http://HOST[:PORT] or https://HOST[:PORT], with or without a login";

/// Where requests go instead of straight to their servers. By default, as the host's variables say.
#[derive(Clone)]
pub struct Proxies {
    http: Option<Arc<Setting>>,
    https: Option<Arc<Setting>>,
}

struct Setting {
    /// What to blame. The URL may hold a password.
    source: &'static str,
    /// `None` if the URL is of no use. Requests then fail, since going round the proxy is not what was asked.
    proxy: Option<Proxy>,
    /// Intercepts the hosts that are not excepted.
    hosts: Matcher,
}

#[derive(Clone)]
pub(crate) struct Proxy {
    pub origin: Origin,
    login: Option<HeaderValue>,
}

impl Proxies {
    /// Every server is reached directly.
    pub const NONE: Self = Self { http: None, https: None };

    /// The proxy at `url`, for all but the hosts in `except`.
    pub fn one(url: &str, except: &str) -> std::result::Result<Self, GrantError> {
        let setting = Setting::new("the proxy", url, except);
        match setting.proxy {
            Some(_) => Ok(Self { http: Some(setting.clone()), https: Some(setting) }),
            None => Err(GrantError { text: url.rsplit('@').next().unwrap_or(url).into(), reason: UNUSABLE }),
        }
    }

    /// As for curl, a name in lower case comes first, and an empty value is none.
    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let first = |names: &[&'static str]| {
            names.iter().find_map(|name| Some((*name, variable(name).filter(|it| !it.trim().is_empty())?)))
        };
        let except = first(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1;
        let setting = |names| {
            let (source, url) = first(names).or_else(|| first(&["all_proxy", "ALL_PROXY"]))?;
            Some(Setting::new(source, &url, &except))
        };
        Self { http: setting(&["http_proxy", "HTTP_PROXY"]), https: setting(&["https_proxy", "HTTPS_PROXY"]) }
    }

    /// The proxy for `origin`. There is none for the host itself, whose names would mean the proxy's machine.
    pub(crate) fn for_origin(&self, origin: &Origin) -> Result<Option<&Proxy>> {
        let setting = if origin.scheme == Scheme::Https { &self.https } else { &self.http };
        let Some(setting) = setting.as_deref().filter(|it| !origin.host.is_local() && it.covers(origin))
        else {
            return Ok(None);
        };
        let unusable = || refusal(format!("the host's {} cannot be used: {UNUSABLE}", setting.source));
        setting.proxy.as_ref().map(Some).ok_or_else(unusable)
    }
}

impl Default for Proxies {
    fn default() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }
}

impl Setting {
    fn new(source: &'static str, url: &str, except: &str) -> Arc<Self> {
        // A matcher drops a URL that it cannot read, so one reads the URL and another the exceptions.
        const ANYWHERE: &str = "http://anywhere";
        let found = Matcher::builder().all(url.trim()).build().intercept(&Uri::from_static(ANYWHERE));
        let except = Vec::from_iter(except.split([',', ' ']).flat_map(|entry| match entry {
            "*" => vec!["*", "0.0.0.0/0", "::/0"],
            _ => vec![entry.strip_prefix("*.").unwrap_or(entry)],
        }));
        let hosts = Matcher::builder().all(ANYWHERE).no(except.join(",")).build();
        Arc::new(Self { source, proxy: found.and_then(Proxy::new), hosts })
    }

    fn covers(&self, origin: &Origin) -> bool {
        origin.to_string().parse().map_or(true, |uri| self.hosts.intercept(&uri).is_some())
    }
}

/// The address to give a proxy for `origin`, or `None` to give it the name. `found` is what the host made of that name.
pub(crate) fn destination(
    policy: &Policy,
    origin: &Origin,
    found: Result<Vec<IpAddr>>,
) -> Result<Option<IpAddr>> {
    let found = match found {
        // Behind a proxy, a host often has no resolver for the world outside.
        Err(_) if policy.names(origin) => return Ok(None),
        Err(Error { failure, message }) => {
            let hint = "so its address cannot be checked, and only a name that is granted in full is left to the proxy";
            return Err(Error::new(
                failure,
                format!("{message}, {hint}; --allow-net {origin} would do that"),
            ));
        }
        Ok(found) => found,
    };
    let reachable = policy.reachable(origin, found.clone())?;
    let is_left_to_proxy = policy.names(origin) && reachable == found;
    Ok(reachable.into_iter().min_by_key(IpAddr::is_ipv6).filter(|_| !is_left_to_proxy))
}

impl Proxy {
    fn new(found: Intercept) -> Option<Self> {
        let scheme = Scheme::parse(found.uri().scheme_str()?).ok()?;
        let origin = Origin::new(scheme, found.uri().authority()?.as_str()).ok()?;
        Some(Self { origin, login: found.basic_auth().cloned() })
    }

    /// Turns `socket`, a connection to this proxy, into one to a port of `host`.
    pub async fn tunnel(&self, socket: Socket, host: &Host, port: u16) -> Result<Socket> {
        let failed = |why: &dyn std::fmt::Display| {
            Error::new(Failure::Receive, format!("CONNECT tunnel through the host's proxy failed, {why}"))
        };
        let authority = format!("{host}:{port}");
        let request =
            hyper::Request::builder().method(Method::CONNECT).uri(&authority).header(HOST, &authority);
        let request =
            self.login.iter().fold(request, |request, login| request.header(PROXY_AUTHORIZATION, login));
        let request = request.body(Empty::<Bytes>::new()).map_err(|error| failed(&error))?;
        let (mut sender, driver) =
            exchange::client().handshake(TokioIo::new(socket)).await.map_err(|it| failed(&it))?;
        let upgrade = async {
            let response = sender.send_request(request).await.map_err(|error| failed(&error))?;
            if !response.status().is_success() {
                return Err(failed(&format_args!("response {}", response.status().as_u16())));
            }
            hyper::upgrade::on(response).await.map_err(|error| failed(&error))
        };
        let upgraded = match select(pin!(upgrade), pin!(driver.with_upgrades())).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right((_, rest)) => rest.await,
        };
        Ok(Box::new(TokioIo::new(upgraded?)))
    }

    /// A request for this proxy to forward, as proxies expect plain HTTP.
    pub fn address<B>(&self, mut request: Request, body: B) -> Result<hyper::Request<B>> {
        if request.is_echoed() && self.login.is_some() {
            return Err(refusal("a request that is echoed could expose the login for the host's proxy"));
        }
        // Any other target would run on into the host's name.
        let path = Some(request.target.to_string()).filter(|path| path.starts_with('/'));
        let url = path.and_then(|path| format!("{}{path}", request.origin).parse().ok());
        let url =
            url.ok_or_else(|| Error::new(Failure::Url, "only a path can be asked of the host's proxy"))?;
        request.headers.remove(PROXY_AUTHORIZATION);
        request.headers.extend(self.login.clone().map(|login| (PROXY_AUTHORIZATION, login)));
        let mut outgoing = request.into_http(body);
        *outgoing.uri_mut() = url;
        Ok(outgoing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::origin::Pattern;

    fn origin(text: &str) -> Origin {
        Pattern::parse(text).unwrap().only_origin().unwrap()
    }

    /// The proxy that some variables pick for an origin.
    fn pick(variables: &[(&str, &str)], wanted: &str) -> String {
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        match Proxies::from_variables(variable).for_origin(&origin(wanted)) {
            Ok(proxy) => proxy.map_or("none".into(), |proxy| proxy.origin.to_string()),
            Err(error) => error.message,
        }
    }

    #[test]
    fn each_scheme_has_its_variables() {
        let variables =
            [("https_proxy", ""), ("HTTPS_PROXY", "s.test:3128\r"), ("ALL_PROXY", "https://u:p@all.test/")];
        assert_eq!(pick(&variables, "https://a.test"), "http://s.test:3128");
        assert_eq!(pick(&variables, "http://a.test"), "https://all.test");
        assert_eq!(pick(&variables[..2], "http://a.test"), "none");
    }

    #[test]
    fn exceptions_and_the_host_itself_are_reached_directly() {
        let through =
            |except, origin| pick(&[("HTTP_PROXY", "p.test"), ("NO_PROXY", except)], origin) != "none";
        for (except, origin) in [
            ("a.test", "http://x.a.test:81"),
            ("b.test, .a.test", "http://a.test"),
            ("b.test *.a.test", "http://x.a.test"),
            ("192.0.2.0/24", "http://192.0.2.1"),
            ("*", "http://a.test"),
            ("*", "http://192.0.2.1"),
            ("", "http://localhost:8000"),
            ("", "http://[::1]"),
        ] {
            assert!(!through(except, origin), "{except} {origin}");
        }
        assert!(through("a.test", "http://xa.test") && through("", "http://a.test"));
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_not_gone_round() {
        for url in ["socks5://u:secret@p.test", "http://u:secret@p.test:0", "not a secret URL"] {
            let message = pick(&[("HTTPS_PROXY", url)], "https://a.test");
            assert!(
                message.starts_with("the host's HTTPS_PROXY cannot be used") && !message.contains("secret")
            );
            assert_eq!(pick(&[("HTTPS_PROXY", url), ("no_proxy", "a.test")], "https://a.test"), "none");
        }
    }

    #[test]
    fn only_a_name_that_is_spelt_out_is_left_to_the_proxy() {
        let ask = |grant: &str, found: &[IpAddr]| {
            let mut policy = Policy::default();
            policy.allow(grant).unwrap();
            let found =
                Some(found.to_vec()).filter(|it| !it.is_empty()).ok_or(Error::new(Failure::Resolve, ""));
            destination(&policy, &origin("https://a.test"), found).map_err(|error| error.failure)
        };
        let [public, private] = [[11, 0, 0, 1], [10, 0, 0, 1]].map(IpAddr::from);
        assert_eq!(ask("a.test", &[public]), Ok(None));
        assert_eq!(ask("a.test", &[]), Ok(None));
        assert_eq!(ask("a.test", &[private, public]), Ok(Some(public)));
        assert_eq!(ask("a.test", &[private]), Err(Failure::Connect));
        assert_eq!(ask("*.test", &[public]), Ok(Some(public)));
        assert_eq!(ask("*", &[]), Err(Failure::Resolve));
        assert_eq!(ask("*", &[private]), Err(Failure::Connect));
    }
}
