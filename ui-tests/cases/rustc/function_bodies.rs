//! A mistake in a traced function's body is underlined where it would be without the attribute.

use tracegate::trace_event;

#[trace_event]
fn guarded() -> u8 {
    "text" //~ expected `u8`, found `&str`
}

#[trace_event(ret)]
fn watched(early: bool) -> u8 {
    if early {
        return 'c'; //~ expected `u8`, found `char`
    }
    "text" //~ expected `u8`, found `&str`
}

#[trace_event(err)]
async fn waiting(early: bool) -> Result<u8, ()> {
    if early {
        return 1; //~ expected `Result<u8, ()>`
    }
    Ok("text") //~ expected `u8`, found `&str`
}

#[trace_event]
async fn unit() {
    1 //~ expected `()`
}

#[trace_event(err)]
fn unconverted(text: &str) -> Result<u8, ()> {
    Ok(text.parse::<u8>().map_err(Box::new)?) //~ couldn't convert the error
}

#[trace_event(ret)]
fn dangling(text: &str) -> &str {
    let owned = text.to_owned();
    &owned //~ cannot return reference to local variable `owned`
}

#[trace_event(ret)]
fn immutable(count: u8) -> u8 {
    count += 1; //~ cannot assign
    count
}

#[trace_event(ret)]
fn half_typed(text: &str) {
    text.; //~ unexpected token
}

fn main() {
    let _ = (guarded(), watched(true), waiting(true), half_typed(""));
}
