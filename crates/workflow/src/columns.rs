//! What an export's columns hold, by their usual names.

use arabic_text::spelling::letters;
use mashair_corpus::Table;

// Each list is spelled as `letters` spells a name.
pub(crate) const ID: &str = "id idstr rowid row tweetid statusid postid reviewid commentid messageid \
    ticketid responseid feedbackid م رقمالتغريده رقمالتعليق رقمالتذكره";
pub(crate) const DATE: &str = "date datetime time timestamp at created createdat createdtime createtime \
    createdon createddate datecreated createdutc published publishedat publisheddate postedat posteddate \
    submittedat submissiondate updatedat reviewdate tweetdate postdate commentdate feedbackdate \
    responsedate visitdate orderdate day week month year تاريخ التاريخ الوقت التاريخوالوقت تاريخالنشر \
    تاريخالتقييم تاريخالمراجعه تاريخالتعليق تاريخالزياره تاريخالطلب تاريخالانشاء طابعزمني الشهر";
pub(crate) const RATING: &str = "rating ratings stars star starrating score reviewrating reviewscore \
    overallrating nps csat تقييم التقييم النجوم عددالنجوم";
pub(crate) const GROUP: &str = "company brand bank branch store shop hotel restaurant operator product app \
    category department service topic topics الشركه شركه البنك الفرع فرع المتجر الفندق المطعم المنتج القسم الخدمه";
/// The surest first: two people may share a name, but not an id.
pub(crate) const AUTHOR: &str = "authorid userid useridstr customerid reviewerid authorchannelid \
    authorchannelidvalue authorchannelurl userscreenname screenname authorusername userusername handle \
    username email emailaddress user author sender reviewer customer authorname authordisplayname \
    reviewername customername name رقمالعميل اسمالمستخدم المستخدم اسمالعميل العميل المرسل الاسم";
pub(crate) const PLACE: &str = "location userlocation authorlocation place city country placefullname \
    placename placecountry الموقع المدينه المكان الدوله البلد";
pub(crate) const TIME_ZONE: &str = "timezone usertimezone authortimezone tz المنطقهالزمنيه";

/// The columns that have one of `names`, in the order of those.
///
/// In JSON, a name is the path from an object that holds the text: beside `data.text`, `data.id`
/// is an `id`, and `data.user.id` is a `userid`.
pub(crate) fn named(table: &Table, names: &str) -> Vec<usize> {
    let columns = table.columns();
    let text = table.text_column().map_or("", |column| &columns[column]);
    let own_name = |path: &String| {
        let parents = text.match_indices('.').map(|(dot, _)| &text[..=dot]);
        letters(
            parents
                .rev()
                .find_map(|parent| path.strip_prefix(parent))
                .unwrap_or(path),
        )
    };
    let own_names: Vec<String> = columns.iter().map(own_name).collect();
    let own_names = &own_names;
    let having = |name| (0..columns.len()).filter(move |&column| own_names[column] == name);
    names.split(' ').flat_map(having).collect()
}
