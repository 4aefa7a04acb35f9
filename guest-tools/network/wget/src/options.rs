//! The command line.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use command::{Args, Context, Error, Input, OsStringExt, Result};
use gnu_options::{Options, Parser, number};

gnu_options::options! {
    enum Opt, "[OPTION]... URL...", "Download files over HTTP or HTTPS, from the origins that the sandbox may reach.";
    Output "-O, --output-document=FILE" "write everything to FILE; - is standard output";
    Folder "-P, --directory-prefix=DIR" "save files in DIR";
    List "-i, --input-file=FILE" "read URLs from FILE";
    Continue "-c, --continue" "go on with a file that is partly there";
    NoClobber "--no-clobber" "skip a file that is there; also -nc";
    Spider "--spider" "only check that the file exists";
    SaveErrors "--content-on-error" "save the body of an error too";
    Header "--header=LINE" "send this header";
    Agent "-U, --user-agent=NAME" "send this name";
    Referer "--referer=URL" "send this referrer";
    User "--user, --http-user=NAME" "log in as NAME";
    Password "--password, --http-password=TEXT" "with this password";
    Method "--method=NAME" "use this method";
    Data "--post-data, --body-data=TEXT" "send TEXT, with POST unless a method is named";
    DataFile "--post-file, --body-file=FILE" "likewise, from FILE";
    Redirects "--max-redirect=NUM" "follow so many redirects (20)";
    Timeout "-T, --timeout, --connect-timeout=SECONDS" "how long connecting may take";
    Insecure "--no-check-certificate" "accept any certificate";
    Headers "-S, --server-response" "print the response's headers";
    Quiet "-q, --quiet" "report only failures";
    Tries "-t, --tries=NUM" "no effect: each request is made once";
    Negated "-n LETTERS" "";
    Progress "--progress=TYPE" "";
    NoEffect "-v, --verbose, --no-verbose, --show-progress, --auth-no-challenge, --no-hsts, --no-cache, --no-cookies" "";
}

pub enum Body {
    Text(Vec<u8>),
    File(PathBuf),
}

#[derive(Default)]
pub struct Settings {
    pub urls: Vec<Vec<u8>>,
    pub output: Option<PathBuf>,
    pub folder: PathBuf,
    pub continues: bool,
    pub keeps_existing: bool,
    pub is_spider: bool,
    pub saves_errors: bool,
    pub headers: Vec<Vec<u8>>,
    user: Option<Vec<u8>>,
    password: Vec<u8>,
    pub method: Option<Vec<u8>>,
    pub body: Option<Body>,
    pub most_redirects: usize,
    pub timeout: Option<Duration>,
    pub is_insecure: bool,
    pub shows_headers: bool,
    pub is_quiet: bool,
}

impl Settings {
    pub fn new(args: Args) -> Result<Self> {
        let (mut parser, mut settings) = (Opt::parser(args), Self { most_redirects: 20, ..Self::default() });
        while let Some(option) = parser.next_option()? {
            settings.apply(option, &mut parser)?;
        }
        settings.urls.splice(..0, parser.operands().into_iter().map(OsStringExt::into_vec));
        if settings.urls.is_empty() { Err(Error::usage("missing URL").with_status(1)) } else { Ok(settings) }
    }

    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        let value = parser.bytes();
        let path = command::path(&value);
        match option {
            Opt::Output => self.output = Some(path.into()),
            Opt::Folder => self.folder = path.into(),
            Opt::List => {
                let mut list = String::new();
                Input::open(path).and_then(|mut input| input.read_to_string(&mut list)).on(path)?;
                self.urls.extend(list.lines().map(str::trim).filter(|line| !line.is_empty()).map(Vec::from));
            }
            Opt::Continue => self.continues = true,
            Opt::NoClobber => self.keeps_existing = true,
            Opt::Spider => self.is_spider = true,
            Opt::SaveErrors => self.saves_errors = true,
            Opt::Header => self.headers.push(value),
            Opt::Agent => self.headers.push([b"User-Agent: ", &value[..]].concat()),
            Opt::Referer => self.headers.push([b"Referer: ", &value[..]].concat()),
            Opt::User => self.user = Some(value),
            Opt::Password => self.password = value,
            Opt::Method => self.method = Some(value.to_ascii_uppercase()),
            Opt::Data => self.body = Some(Body::Text(value)),
            Opt::DataFile => self.body = Some(Body::File(path.into())),
            Opt::Redirects => self.most_redirects = number::c_count(&value, "count")?,
            Opt::Timeout => {
                let seconds = str::from_utf8(&value)
                    .ok()
                    .and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok());
                self.timeout = Some(seconds.ok_or_else(|| Error::usage("invalid time period"))?)
                    .filter(|time| !time.is_zero());
            }
            Opt::Insecure => self.is_insecure = true,
            Opt::Headers => self.shows_headers = true,
            Opt::Quiet => self.is_quiet = true,
            Opt::Negated if value.iter().all(|letter| b"vcd".contains(letter)) => {
                self.keeps_existing |= value.contains(&b'c')
            }
            Opt::Negated => {
                return Err(Error::usage(format!("invalid option -- '-n{}'", value.escape_ascii())));
            }
            Opt::Tries | Opt::Progress | Opt::NoEffect => {}
        }
        Ok(())
    }

    pub fn login(&self) -> Option<Vec<u8>> {
        self.user.as_ref().map(|user| [&user[..], b":", &self.password].concat())
    }
}
